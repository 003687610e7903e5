#pragma once
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "morphvq/io/table.hpp"

namespace morphvq {

/// What the user knows of each specimen: taxon, sex, side and the like.
struct Groups {
  /// As written, and all different.
  std::vector<std::string> specimens;
  /// For every other column, by its lower-case header, one value a specimen; NA is empty.
  /// Labels that differ only in letter case have one spelling, unless they are genotypes.
  /// Values of `scale` are positive numbers with a decimal point, whatever the file had.
  std::map<std::string, std::vector<std::string>> columns;
  /// As read: for the order of the columns, and for those that hold numbers.
  Table table;
};

/// Reads a table with a column `specimen`. Throws InputError.
[[nodiscard]] Groups read_groups(const std::filesystem::path& file);

}  // namespace morphvq
