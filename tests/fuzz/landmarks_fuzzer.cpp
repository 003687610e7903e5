#include <array>
#include <cstdint>
#include <cstdlib>

#include "src/io/landmark_formats.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::array names{"a.mrk.json", "a.fcsv", "a.tps", "a.nts",
                             "a.pts",      "a.pp",   "a.am",  "a.csv"};
  // A form feed parts the texts of several files, each after a byte that chooses its format.
  std::string_view rest(reinterpret_cast<const char*>(data), size);
  try {
    morphvq::PointLists lists;
    for (char initial = 'a'; !rest.empty() && initial < 'e'; ++initial) {
      const std::string name = initial + std::string(names[rest[0] & 7U]);
      const std::string_view text = rest.substr(1, rest.find('\f', 1) - 1);
      rest.remove_prefix(std::min(text.size() + 2, rest.size()));
      for (auto& list : morphvq::parse_landmarks(name, text)) lists.push_back(std::move(list));
    }
    const morphvq::LandmarkCollection collection = morphvq::match_labels(lists);
    for (const morphvq::GivenLandmarks& given : collection.specimens) {
      if (given.names.empty() || given.labels.empty() || !given.points.allFinite() ||
          given.points.rows() != std::ssize(given.labels) ||
          given.labels.back() >= std::ssize(collection.labels)) {
        std::abort();
      }
    }
  } catch (const morphvq::InputError&) {
    // Refusing an input is allowed; any other exception is a fault.
  }
  return 0;
}
