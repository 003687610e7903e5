#pragma once
#include <filesystem>
#include <string>
#include <vector>

#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// One specimen's landmarks, in the frame and units of its mesh file.
struct LandmarkSet {
  std::string specimen;
  std::vector<std::string> labels;
  /// One row for each label.
  Points points;

  static void fields(auto& self, auto&& visit) {
    visit("specimen", self.specimen);
    visit("labels", self.labels);
    visit("points", self.points);
  }
};

/// Reads tables with the columns specimen, landmark, x, y and z, in any order of rows and columns.
/// Specimens and labels keep the order in which they first appear in the tables, so all sets list
/// their labels alike. A point with a missing coordinate is left out, as is a specimen without
/// points. Throws InputError, also for a landmark that a specimen has twice.
[[nodiscard]] std::vector<LandmarkSet> read_landmarks(
    const std::vector<std::filesystem::path>& files);

/// Writes `specimen,landmark,x,y,z`. Atomic.
void write_landmarks(const std::filesystem::path& file, const std::vector<LandmarkSet>& sets);

}  // namespace morphvq
