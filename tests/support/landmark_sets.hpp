#pragma once
#include <filesystem>
#include <vector>

#include "morphvq/io/landmarks.hpp"

namespace morphvq {

/// The files' landmarks as plain sets, each under its likeliest name.
[[nodiscard]] inline std::vector<LandmarkSet> read_landmarks(
    const std::vector<std::filesystem::path>& paths) {
  const LandmarkCollection collection = read_landmark_collection(paths);
  std::vector<LandmarkSet> sets;
  for (const GivenLandmarks& given : collection.specimens) {
    sets.push_back({given.names.front(), {}, given.points});
    for (const int label : given.labels) sets.back().labels.push_back(collection.labels[label]);
  }
  return sets;
}

}  // namespace morphvq
