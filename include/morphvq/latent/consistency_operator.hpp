#pragma once
#include "morphvq/latent/block_space.hpp"
#include "morphvq/latent/map_network.hpp"

namespace morphvq {

/// The quadratic form Σ w_ij ‖C_ij y_i − y_j‖² of a map network as a matrix W, scaled to
/// D^(−1/2) W D^(−1/2) by the shapes' weighted degrees. Without that scaling the lowest
/// eigenvectors collapse onto any shape whose maps have small weights.
///
/// The matrix is never assembled: each rank applies its own pairs' blocks. Collective throughout.
class ConsistencyOperator {
 public:
  ConsistencyOperator(const Communicator& comm, kernels::Device& device, int shape_count,
                      const MapNetwork& network, int size);

  [[nodiscard]] const BlockSpace& space() const { return space_; }

  /// W times the block, of which only the borrowed panels change.
  [[nodiscard]] VectorBlock apply(VectorBlock& block) const;

  /// No eigenvalue is above this.
  [[nodiscard]] double upper_bound() const { return upper_bound_; }
  [[nodiscard]] double degree(int shape) const { return degrees_[shape]; }

 private:
  [[nodiscard]] ShapeTable<Matrix> diagonal_blocks(const MapNetwork& network) const;
  /// The owned shapes' diagonal blocks, then each pair's block (second, first).
  void store_blocks(const MapNetwork& network, const ShapeTable<Matrix>& diagonal);
  void index_blocks(const Pairs& pairs);

  BlockSpace space_;
  std::vector<double> degrees_;
  double upper_bound_ = 0;
  kernels::Buffer<int> row_starts_;
  kernels::Buffer<kernels::MatrixBlock> blocks_;
  kernels::Buffer<float> stored_;
};

}  // namespace morphvq
