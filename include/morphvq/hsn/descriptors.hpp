#pragma once
#include "morphvq/hsn/training.hpp"

namespace morphvq {

struct Descriptors {
  /// (points, matching channels), unit rows. Only the teacher loss trains this projection of the
  /// descriptors; without it the projection is random.
  Matrix matching;
  /// (map size, descriptor channels): the descriptors in the shape's eigenbasis.
  Matrix spectral;
};

/// Runs the network on one shape. Any thread may call.
[[nodiscard]] Descriptors describe(kernels::Device& device, const TrainedNetwork& network,
                                   const TrainingShape& shape, const NetworkSettings& settings);

/// The map layer's fmap_12: (map size, map size). Of the eigenvalues, the first map size are used.
/// Any thread may call.
[[nodiscard]] Matrix solve_functional_map(kernels::Device& device, const Matrix& spectral_1,
                                          const Vector& values_1, const Matrix& spectral_2,
                                          const Vector& values_2, const NetworkSettings& settings);

}  // namespace morphvq
