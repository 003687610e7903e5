#pragma once
#include <string>
#include <vector>

#include "morphvq/analysis/landmark_transfer.hpp"

namespace morphvq {

/// A set of landmarks that most of the others contradict.
struct LandmarkDispute {
  int set = 0;
  /// The labels that seem to have changed places. None if most of its points are elsewhere.
  std::vector<std::pair<int, int>> swaps;
  /// False if all that contradict it are in dispute themselves, as with only two sets.
  bool is_outvoted = false;

  /// "the landmarks 3 and 7 are swapped"
  [[nodiscard]] std::string describe(const std::vector<std::string>& labels) const;
};

/// Compares each set with up to nine others, all given as points on one surface of unit area. Two
/// labels are swapped between two sets if exchanging them more than halves their distances, and by
/// more than the sets' usual disagreement.
[[nodiscard]] std::vector<LandmarkDispute> find_disputes(const std::vector<PlacedLandmarks>& sets);

/// The same once the sets are carried to the central specimen of their analysis. Collective.
[[nodiscard]] std::vector<LandmarkDispute> find_disputes(
    const Communicator& comm, kernels::Device& device, const Store& analysis,
    const std::vector<EmbeddedLandmarks>& sets);

/// Up to `most` of the numbers below `count` other than `own`, evenly spread.
[[nodiscard]] Indices spread_others(int own, int count, int most);

}  // namespace morphvq
