#pragma once
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace morphvq {

/// What the user knows of each specimen: taxon, sex, side and the like.
struct Groups {
  /// As written, and all different.
  std::vector<std::string> specimens;
  /// For every other column, by its lower-case header, one value a specimen; NA is empty.
  /// Values of `scale` are positive numbers with a decimal point, whatever the file had.
  std::map<std::string, std::vector<std::string>> columns;
};

/// Reads a table with a column `specimen`. Throws InputError.
[[nodiscard]] Groups read_groups(const std::filesystem::path& file);

}  // namespace morphvq
