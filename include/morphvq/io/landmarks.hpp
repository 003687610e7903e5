#pragma once
#include <filesystem>
#include <string>
#include <vector>

#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// The most points that a file may list for one specimen.
inline constexpr int max_landmarks = 100'000;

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

/// The points that files give for one specimen. Those that were tagged RAS are turned to LPS.
struct GivenLandmarks {
  /// What the specimen may be called, the likeliest first: its file's stem, an ID, an image's stem.
  std::vector<std::string> names;
  /// The file, and the line in a file of many specimens.
  std::string origin;
  /// Positions in LandmarkCollection::labels, rising. Missing points are left out.
  Indices labels;
  /// One row for each of `labels`, and at least one.
  Points points;
  /// As the file declares it. The points are not converted, since meshes declare no units.
  double millimetres_per_unit = 1;
};

/// Landmarks that correspond across specimens.
struct LandmarkCollection {
  /// All that the files list, placed or not. Points that correspond by order are numbered from 1.
  std::vector<std::string> labels;
  /// Those that any file describes as "Semi".
  Indices semilandmarks;
  /// In the order in which they first appear.
  std::vector<GivenLandmarks> specimens;
  /// Tables and text files in the folders that hold no landmarks.
  std::vector<std::string> passed_over;
  /// Those that were read.
  std::vector<std::filesystem::path> files;
};

/// Reads files, and folders of files, in the formats of docs/landmarks.md. Points correspond by
/// their labels, or by their order where labels are absent or were generated for each file. Throws
/// InputError, also for a specimen that is given twice and for counts that do not agree.
[[nodiscard]] LandmarkCollection read_landmark_collection(
    const std::vector<std::filesystem::path>& paths);

/// Writes `specimen,landmark,x,y,z`, and a column `uncertainty` if there is a value for each point
/// of each set. Atomic.
void write_landmarks(const std::filesystem::path& file, const std::vector<LandmarkSet>& sets,
                     const std::vector<VectorD>& uncertainties = {});

}  // namespace morphvq
