#include "input_file.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/io/groups.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const morphvq::Groups groups = morphvq::read_groups(morphvq::fuzzed_file(data, size, ".csv"));
    for (const auto& [name, values] : groups.columns) {
      if (values.size() != groups.specimens.size()) std::abort();
    }
  } catch (const morphvq::InputError&) {
    // Refusing an input is allowed; any other exception is a fault.
  }
  return 0;
}
