#include "morphvq/latent/block_eigensolver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "morphvq/base/dense.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

using Block = ShapeTable<Matrix>;

struct RitzPairs {
  VectorD values;
  Block image;  ///< The operator applied to the vectors.
};

/// Makes the block orthonormal and the operator diagonal on it.
RitzPairs rayleigh_ritz(const Communicator& comm, const ConsistencyOperator& W, Block& block) {
  // Filtering leaves the block ill conditioned for single precision, so it is whitened twice.
  rotate_block(comm, block, whitening(block_inner_product(comm, block, block)));
  RitzPairs ritz{{}, W.apply(block)};
  const MatrixD white = whitening(block_inner_product(comm, block, block));
  const SymmetricEigen eigen =
      symmetric_eigen(white.transpose() * block_inner_product(comm, block, ritz.image) * white);
  const MatrixD rotation = white * eigen.vectors;
  rotate_block(comm, block, rotation);
  rotate_block(comm, ritz.image, rotation);
  ritz.values = eigen.values;
  return ritz;
}

double largest_residual(const Communicator& comm, const Block& block, const RitzPairs& ritz,
                        int wanted) {
  const Vector values = ritz.values.head(wanted).cast<float>();
  VectorD squares = VectorD::Zero(wanted);
  for (const int shape : owned_shapes(comm, block.size())) {
    const Matrix residual =
        ritz.image[shape].leftCols(wanted) - block[shape].leftCols(wanted) * values.asDiagonal();
    squares += residual.colwise().squaredNorm().transpose().cast<double>();
  }
  comm.sum(std::span(squares.data(), wanted));
  return std::sqrt(squares.maxCoeff());
}

/// Applies the Chebyshev polynomial that stays within ±1 above the block's largest Ritz value.
void chebyshev_filter(const Communicator& comm, const ConsistencyOperator& W, RitzPairs ritz,
                      Block& block) {
  constexpr double most_growth = 300;  // More would drown the last vectors in rounding.
  constexpr double highest_degree = 24;
  const double cut = std::min(ritz.values.maxCoeff(), 0.9 * W.upper_bound());
  const auto centre = static_cast<float>((W.upper_bound() + cut) / 2);
  const auto radius = static_cast<float>((W.upper_bound() - cut) / 2);
  const double growth_rate = std::acosh(std::max(centre / radius, 1.0001F));
  const auto degree =
      static_cast<int>(std::clamp(std::acosh(most_growth) / growth_rate, 2.0, highest_degree));

  const Indices owned = owned_shapes(comm, block.size());
  Block previous(block.size());
  for (int power = 1; power <= degree; ++power) {
    Block next = power == 1 ? std::move(ritz.image) : W.apply(block);
    for (const int shape : owned) {
      next[shape] = (next[shape] - centre * block[shape]) / radius;
      if (power > 1) next[shape] = 2 * next[shape] - previous[shape];
    }
    previous = std::exchange(block, std::move(next));
  }
}

}  // namespace

MatrixD block_inner_product(const Communicator& comm, const Block& A, const Block& B) {
  const Indices owned = owned_shapes(comm, A.size());
  std::vector<Matrix> parts(owned.size());
  parallel_for(owned.size(),
               [&](int i) { parts[i] = transposed_product(A[owned[i]], B[owned[i]]); });
  // A rank that owns no shape has to be told the size.
  const auto vectors =
      static_cast<Index>(comm.max(parts.empty() ? 0 : static_cast<double>(parts.front().rows())));
  MatrixD sum = MatrixD::Zero(vectors, vectors);
  for (const Matrix& part : parts) sum += part.cast<double>();
  comm.sum(std::span(sum.data(), sum.size()));
  return sum;
}

void rotate_block(const Communicator& comm, Block& A, const MatrixD& R) {
  const Indices owned = owned_shapes(comm, A.size());
  const Matrix rotation = R.cast<float>();
  parallel_for(owned.size(), [&](int i) { A[owned[i]] = product(A[owned[i]], rotation); });
}

VectorD lowest_eigenvectors(const Communicator& comm, const ConsistencyOperator& W, Block& block,
                            int wanted, double tolerance) {
  constexpr int max_iterations = 200;
  double residual = 0;
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    RitzPairs ritz = rayleigh_ritz(comm, W, block);
    residual = largest_residual(comm, block, ritz, wanted);
    if (residual <= tolerance) return ritz.values;
    chebyshev_filter(comm, W, std::move(ritz), block);
  }
  throw std::runtime_error(
      fmt::format("the limit shape did not converge: its residual is {:.2g} after {} iterations",
                  residual, max_iterations));
}

}  // namespace morphvq
