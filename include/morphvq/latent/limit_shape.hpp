#pragma once
#include <cstdint>

#include "morphvq/latent/map_network.hpp"

namespace morphvq {

/// The canonical consistent latent bases of a map network (Huang et al. 2019): C_ij Y_i ≈ Y_j,
/// Σ Y_iᵀ Y_i = n I, and Σ Y_iᵀ Λ_i Y_i = n Λ_0.
struct LimitShape {
  ShapeTable<Matrix> bases;  ///< Y_i: (k, m), for this rank's shapes.
  Vector spectrum;           ///< Λ_0: (m), rising.
};

/// Solves for limit shapes of rising size, each starting from the one before.
class LimitShapeSolver {
 public:
  /// `eigenvalues` holds each of this rank's shapes' Λ_i.
  LimitShapeSolver(const Communicator& comm, kernels::Device& device,
                   ShapeTable<Vector> eigenvalues, std::uint64_t seed);

  /// The `latent_size` most consistent functions under maps of `size`. Collective.
  [[nodiscard]] LimitShape solve(const MapNetwork& network, int size, int latent_size,
                                 double tolerance);

  /// All that one solve hands to the next.
  [[nodiscard]] ShapeTable<Matrix>& block() { return block_; }

 private:
  void grow_block(int size, int vectors);

  Communicator comm_;
  kernels::Device& device_;
  ShapeTable<Vector> eigenvalues_;
  std::uint64_t seed_;
  ShapeTable<Matrix> block_;
};

}  // namespace morphvq
