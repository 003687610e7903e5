#pragma once
#include <filesystem>
#include <string>
#include <vector>

#include "morphvq/pipeline/stages.hpp"

namespace morphvq {

/// An earlier run's trained network. It sees normals, so it describes only shapes
/// that lie as those of its training did, and are of the same hand.
struct BorrowedNetwork {
  TrainedNetwork network;
  std::vector<OrientedSamples> examples;  ///< Central members of that run, as the network saw them.

  static void fields(auto& self, auto&& visit) {
    visit("network", self.network);
    visit("examples", self.examples);
  }
};

/// Also gives `settings` that run's settings of the network. Throws InputError if it has none, or
/// if these settings could not use it.
[[nodiscard]] BorrowedNetwork borrow_network(const std::filesystem::path& run, Settings& settings);

/// The orthogonal map that lays the job's common frame on that of the examples. Throws
/// SharedInputError if they are of another kind of bone. Collective.
[[nodiscard]] Eigen::Matrix3d turn_for_network(const Job& job, const RunState& state,
                                               const BorrowedNetwork& borrowed);

}  // namespace morphvq
