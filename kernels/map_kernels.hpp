#pragma once
#include <span>

#include "kernels/device.hpp"

namespace morphvq::kernels {

/// One point a row, contiguous.
struct Cloud {
  const float* points = nullptr;
  int count = 0;
};

/// Euclidean nearest neighbours between two clouds, in both directions. Distances are compared as
/// |a|² − 2 a·b + |b|² in single precision, so clouds should lie around the origin. Of equal points
/// the first is taken. The CPU is fastest when the first four coordinates spread the points most.
struct NearestSearch {
  Cloud first;
  Cloud second;
  int dimensions = 0;
  int* nearest_in_second = nullptr;  ///< (first.count)
  int* nearest_in_first = nullptr;   ///< (second.count)
};

/// About the most scratch memory, in bytes, that a search takes for each of its points.
constexpr std::size_t search_scratch_per_point(int dimensions) {
  return (dimensions + 10) * sizeof(float);
}

/// The functional map that a point map induces: fmap_12 = projector_2 · basis_1[p2p_21].
struct PullBack {
  Operand projector_2;          ///< (size_2, points): least-squares fit to shape 2's basis.
  Operand basis_1;              ///< (any, size_1), not transposed.
  const int* p2p_21 = nullptr;  ///< (points): a row of basis_1 for each point of shape 2.
  int points = 0;
  int size_1 = 0;
  int size_2 = 0;
  float* fmap_12 = nullptr;  ///< (size_2, size_1)
};

/// One square block of a block-sparse matrix; a symmetric matrix stores each pair of blocks once.
struct MatrixBlock {
  int column = 0;
  int stored = 0;  ///< Which of the stored blocks.
  bool transposed = false;
};

/// out = W in, for W in compressed block rows.
struct BlockProduct {
  int block_rows = 0;
  int block_size = 0;
  int vectors = 0;
  const int* row_starts = nullptr;  ///< (block_rows + 1), into `blocks`.
  const MatrixBlock* blocks = nullptr;
  const float* stored = nullptr;  ///< (any, block_size, block_size)
  const float* in = nullptr;      ///< (block columns, block_size, vectors)
  float* out = nullptr;           ///< (block_rows, block_size, vectors)
};

/// out = aᵀ b. Each panel's product is taken in single precision, and their sum in double.
struct InnerProduct {
  int panels = 0;
  int panel_rows = 0;
  int vectors = 0;
  const float* a = nullptr;  ///< (panels, panel_rows, vectors)
  const float* b = nullptr;  ///< Likewise.
  double* out = nullptr;     ///< (vectors, vectors)
};

/// next = scale (image − current diag(shifts)) − previous, all (rows, vectors): a step of
/// Chebyshev's recurrence or, with eigenvalues for shifts, the residuals.
struct ShiftedStep {
  int rows = 0;
  int vectors = 0;
  float scale = 1;
  const float* shifts = nullptr;  ///< (vectors)
  const float* image = nullptr;
  const float* current = nullptr;
  const float* previous = nullptr;  ///< Null for zero.
  float* next = nullptr;            ///< May be `image`.
};

/// The kernels of registration, Consistent ZoomOut and the limit shape. Spans are host memory, and
/// the pointers inside them device memory. A batch is the unit of parallel work.
class MapKernels {
 public:
  virtual ~MapKernels() = default;

  /// A tiled product with a fused argmin: no distance matrix is ever stored.
  virtual void nearest_neighbours(std::span<const NearestSearch> batch) = 0;
  virtual void pull_back(std::span<const PullBack> batch) = 0;
  virtual void block_product(const BlockProduct& product) = 0;
  virtual void inner_product(const InnerProduct& product) = 0;
  virtual void shifted_step(const ShiftedStep& step) = 0;
};

}  // namespace morphvq::kernels
