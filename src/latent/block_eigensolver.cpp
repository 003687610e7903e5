#include "morphvq/latent/block_eigensolver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace morphvq {
namespace {

struct RitzPairs {
  VectorD values;
  VectorBlock image;  ///< The operator applied to the vectors.
};

void orthonormalise(const BlockSpace& space, VectorBlock& block) {
  const MatrixD gram = space.inner_product(block, block);
  const MatrixD white = space.comm().is_root() ? whitening(gram, space.device()) : MatrixD();
  block = space.rotated(block, space.comm().broadcast(white));
}

/// Makes the block orthonormal and the operator diagonal on it.
RitzPairs rayleigh_ritz(const ConsistencyOperator& W, VectorBlock& block) {
  const BlockSpace& space = W.space();
  // Filtering leaves the block ill conditioned for single precision, so it is whitened twice.
  orthonormalise(space, block);
  const VectorBlock image = W.apply(block);
  const MatrixD gram = space.inner_product(block, block);
  const SymmetricEigen eigen = shared_eigenproblem(space, space.inner_product(block, image), gram);
  block = space.rotated(block, eigen.vectors);
  return {eigen.values, space.rotated(image, eigen.vectors)};
}

double largest_residual(const BlockSpace& space, const VectorBlock& block, const RitzPairs& ritz,
                        int wanted) {
  const auto shifts =
      kernels::Buffer<float>::from(space.device(), Vector(ritz.values.cast<float>()));
  VectorBlock residuals = space.allocate(block.vectors);
  space.device().maps().shifted_step({.rows = space.owned_rows(),
                                      .vectors = block.vectors,
                                      .shifts = shifts.data(),
                                      .image = ritz.image.values.data(),
                                      .current = block.values.data(),
                                      .next = residuals.values.data()});
  const VectorD squares = space.inner_product(residuals, residuals).diagonal().head(wanted);
  return std::sqrt(space.comm().broadcast(squares.maxCoeff<Eigen::PropagateNaN>()));
}

/// Applies the Chebyshev polynomial that stays within ±1 above the block's largest Ritz value.
void chebyshev_filter(const ConsistencyOperator& W, RitzPairs ritz, VectorBlock& block) {
  constexpr double most_growth = 300;  // More would drown the last vectors in rounding.
  constexpr double highest_degree = 24;
  const double cut = std::min(ritz.values.maxCoeff(), 0.9 * W.upper_bound());
  const auto centre = static_cast<float>((W.upper_bound() + cut) / 2);
  const auto radius = static_cast<float>((W.upper_bound() - cut) / 2);
  const double growth_rate = std::acosh(std::max(centre / radius, 1.0001F));
  const auto degree =
      static_cast<int>(std::clamp(std::acosh(most_growth) / growth_rate, 2.0, highest_degree));

  kernels::Device& device = W.space().device();
  const auto centres = kernels::Buffer<float>::from(device, std::vector(block.vectors, centre));
  VectorBlock previous;
  for (int power = 1; power <= degree; ++power) {
    VectorBlock next = power == 1 ? std::exchange(ritz.image, {}) : W.apply(block);
    device.maps().shifted_step({.rows = W.space().owned_rows(),
                                .vectors = block.vectors,
                                .scale = (power == 1 ? 1 : 2) / radius,
                                .shifts = centres.data(),
                                .image = next.values.data(),
                                .current = block.values.data(),
                                .previous = previous.values.data(),
                                .next = next.values.data()});
    previous = std::exchange(block, std::move(next));
  }
}

}  // namespace

SymmetricEigen shared_eigenproblem(const BlockSpace& space, const MatrixD& A, const MatrixD& G) {
  SymmetricEigen eigen;
  if (space.comm().is_root()) {
    const MatrixD white = whitening(G, space.device());
    eigen = symmetric_eigen(white.transpose() * A * white, space.device());
    eigen.vectors = white * eigen.vectors;
  }
  return {space.comm().broadcast(eigen.values), space.comm().broadcast(eigen.vectors)};
}

VectorD lowest_eigenvectors(const ConsistencyOperator& W, ShapeTable<Matrix>& block, int wanted,
                            double tolerance) {
  constexpr int max_iterations = 200;
  VectorBlock resident = W.space().upload(block);
  double residual = 0;
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    RitzPairs ritz = rayleigh_ritz(W, resident);
    residual = largest_residual(W.space(), resident, ritz, wanted);
    if (!std::isfinite(residual)) throw std::runtime_error("the limit shape is not finite");
    if (residual <= tolerance) {
      block = W.space().download(resident);
      return ritz.values;
    }
    chebyshev_filter(W, std::move(ritz), resident);
  }
  throw std::runtime_error(
      fmt::format("the limit shape did not converge: its residual is {:.2g} after {} iterations",
                  residual, max_iterations));
}

}  // namespace morphvq
