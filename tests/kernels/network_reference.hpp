#pragma once
#include <gtest/gtest.h>

#include <complex>
#include <cstdint>
#include <functional>
#include <vector>

#include "kernels/network_kernels.hpp"
#include "morphvq/base/matrix.hpp"
#include "morphvq/base/random.hpp"

// The network's forward kernels as their formulas read: serial, and in double precision. Backward
// kernels are held to the central differences of these.
namespace morphvq::reference {

/// Features are (points · feature_planes, channels).
struct RandomDiscs {
  /// Point 0 neighbours every point but the last, which has no neighbours.
  RandomDiscs(int points, int extra_pairs, Random& random);
  [[nodiscard]] kernels::Neighbourhoods view() const;
  /// So many unconnected copies, one after another.
  [[nodiscard]] RandomDiscs repeated(int copies) const;

  Indices starts;
  std::vector<std::uint32_t> links;
  std::vector<std::uint32_t> angles;
  Vector areas;
  Vector inverse_disc_areas;
};

/// radial: (4 · rings · channels, channels) and phase: (4 · channels, channels).
MatrixD convolve(const kernels::Neighbourhoods& discs, const MatrixD& x, const MatrixD& radial,
                 const MatrixD& phase);
MatrixD rectify(const MatrixD& x, const MatrixD& bias);
MatrixD transport(const kernels::Transport& layer, const MatrixD& x);
MatrixD head(const MatrixD& x, const MatrixD& weights, const MatrixD& bias);
MatrixD normalise_rows(const MatrixD& x);

/// g_rc of kernels::Spectra.
MatrixD spectral_gaps(const Vector& values_1, const Vector& values_2);
MatrixD multipliers(const kernels::Multipliers& layer, const MatrixD& f);
double teacher_loss(const kernels::TeacherLoss& loss, const MatrixD& queries, const MatrixD& keys);

/// Every entry is within `tolerance` times the largest expected; a NaN fails.
testing::AssertionResult agrees(const Matrix& found, const MatrixD& expected,
                                double tolerance = 2e-5);

/// `gradient` predicts the central differences of `loss` at `x` along random directions.
testing::AssertionResult is_gradient(const Matrix& gradient, const Matrix& x,
                                     const std::function<double(const MatrixD&)>& loss);

inline MatrixD wide(const Matrix& x) { return x.cast<double>(); }
/// Σ d_y · y: the loss whose gradient for y is d_y.
inline double paired(const Matrix& d_y, const MatrixD& y) {
  return wide(d_y).cwiseProduct(y).sum();
}

}  // namespace morphvq::reference
