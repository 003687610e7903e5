#pragma once
#include <cstdint>

#include "kernels/device.hpp"
#include "morphvq/hsn/training_shape.hpp"
#include "morphvq/parallel/progress.hpp"
#include "morphvq/parallel/save_points.hpp"

namespace morphvq {

struct TrainedNetwork {
  Vector parameters;
  /// (steps, 5): the weighted bijectivity, orthogonality, Laplacian, descriptor and teacher losses,
  /// each a mean over the step's maps.
  Matrix losses;

  static void fields(auto& self, auto&& visit) {
    visit("parameters", self.parameters);
    visit("losses", self.losses);
  }
};

/// Adam on a collection of two or more shapes, of which each rank has filled its own; the others'
/// entries are borrowed and emptied again. A step's groups follow from the seed and the step, and
/// are shared out among ranks, then threads; one allreduce sums their gradient. Collective: every
/// rank returns the same network, or throws std::runtime_error if a loss is not finite or fails to
/// fall.
[[nodiscard]] TrainedNetwork train_network(const Communicator& comm, kernels::Device& device,
                                           ShapeTable<TrainingShape>& shapes,
                                           const NetworkSettings& settings, std::uint64_t seed,
                                           const Progress& progress, const SavePoints& saves = {});

}  // namespace morphvq
