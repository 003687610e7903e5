#include "morphvq/analysis/records.hpp"

#include <fmt/format.h>

#include "morphvq/base/error.hpp"

namespace morphvq {

std::string specimen_path(int specimen, const char* part) {
  return fmt::format("specimens/{}/{}", specimen, part);
}

std::filesystem::path analysis_file(const std::filesystem::path& run) {
  return run / "analysis.h5";
}

Store open_analysis(const std::filesystem::path& run) {
  const std::filesystem::path file = analysis_file(run);
  if (!std::filesystem::exists(file)) {
    throw InputError(
        fmt::format("{} holds no finished analysis. Name the folder that `morphvq run -o` wrote, "
                    "or repeat that "
                    "command to finish it.",
                    run.string()));
  }
  Store store = Store::open(file);
  const int version = store.read<int>("format_version");
  if (version > analysis_format_version) {
    throw InputError(
        fmt::format("{} has format {}, and this program reads up to {}. Update morphvq.",
                    file.string(), version, analysis_format_version));
  }
  return store;
}

}  // namespace morphvq
