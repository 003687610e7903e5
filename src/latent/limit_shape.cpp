#include "morphvq/latent/limit_shape.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/base/dense.hpp"
#include "morphvq/base/random.hpp"
#include "morphvq/latent/block_eigensolver.hpp"

namespace morphvq {

LimitShapeSolver::LimitShapeSolver(const Communicator& comm, kernels::Device& device,
                                   ShapeTable<Vector> eigenvalues, std::uint64_t seed)
    : comm_(comm),
      device_(device),
      eigenvalues_(std::move(eigenvalues)),
      seed_(seed),
      block_(eigenvalues_.size()) {}

void LimitShapeSolver::grow_block(int size, int vectors) {
  for (const int shape : owned_shapes(comm_, block_.size())) {
    const Matrix& before = block_[shape];
    Matrix grown = Matrix::Zero(size, vectors);
    grown.topLeftCorner(before.rows(), before.cols()) = before;
    Random random(seed_, "limit shape start",
                  static_cast<std::uint64_t>(size) * block_.size() + shape);
    for (float& value : grown.rightCols(vectors - before.cols()).reshaped()) {
      value = static_cast<float>(random.uniform(-1, 1));
    }
    block_[shape] = std::move(grown);
  }
}

LimitShape LimitShapeSolver::solve(const MapNetwork& network, int size, int latent_size,
                                   double tolerance) {
  // The spectrum has its gap after `size` values, so that many vectors converge fastest.
  constexpr int least_spare_vectors = 4;
  const auto n = static_cast<int>(block_.size());
  const ConsistencyOperator W(comm_, device_, n, network, size);
  grow_block(size, std::max(size, latent_size + least_spare_vectors));
  lowest_eigenvectors(W, block_, latent_size, tolerance);

  ShapeTable<Matrix> Y(n);
  ShapeTable<Matrix> laplacian_Y(n);
  for (const int shape : owned_shapes(comm_, n)) {
    Y[shape] = block_[shape].leftCols(latent_size) / static_cast<float>(std::sqrt(W.degree(shape)));
    laplacian_Y[shape] = eigenvalues_[shape].head(size).asDiagonal() * Y[shape];
  }
  const BlockSpace& space = W.space();
  const VectorBlock latent = space.upload(Y);
  const MatrixD energy = space.inner_product(latent, space.upload(laplacian_Y)) / n;
  const SymmetricEigen canonical =
      shared_eigenproblem(space, energy, space.inner_product(latent, latent) / n);
  return {space.download(space.rotated(latent, canonical.vectors)), canonical.values.cast<float>()};
}

}  // namespace morphvq
