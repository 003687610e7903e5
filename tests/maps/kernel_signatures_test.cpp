#include "morphvq/maps/kernel_signatures.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "morphvq/mesh/laplacian.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

TEST(KernelSignatures, AreOneOverTheAreaAllOverASphere) {
  // The squares of each degree's spherical harmonics have a constant sum; these are degrees 0 to 4.
  const TriangleMesh sphere = icosphere(3);
  const Eigenbasis basis = eigenbasis(sphere, 25);
  for (const auto signature : {heat_kernel_signature, wave_kernel_signature}) {
    const Matrix values = signature(basis, 40);
    // The mesh has 0.5% less area than the sphere, and its harmonics are about as far off.
    EXPECT_LT((4 * std::numbers::pi_v<float> * values.array() - 1).abs().maxCoeff(), 0.03);
    const Matrix coefficients = signature_coefficients(values, basis, lumped_mass(sphere), 9);
    EXPECT_NEAR(coefficients.row(0).norm(), 1, 1e-4);
    EXPECT_NEAR(std::abs(coefficients(0, 7)), 1 / std::sqrt(40), 1e-4);
  }
}

TEST(KernelSignatures, FilterTheSpectrumAsDefined) {
  // With Φ = I, entry (k, column) is the column's filter at eigenvalue k.
  const float e = std::numbers::e_v<float>;
  const Eigenbasis basis{Vector{{0, 1, e, e * e}}, Matrix::Identity(4, 4)};
  const Matrix heat = heat_kernel_signature(basis, 3);
  for (int column = 0; column < 3; ++column) {
    // In turn, the heat of eigenvalues e², e and 1 has fallen to 10⁻⁴.
    EXPECT_NEAR(heat(3 - column, column) / heat(0, column), 1e-4, 1e-8);
  }
  // The logarithms are 0, 1 and 2, so σ = 0.4, and the centres run from 0.8 to 1.2.
  const Matrix wave = wave_kernel_signature(basis, 35);
  EXPECT_EQ(wave.row(0).norm(), 0);
  EXPECT_NEAR(wave(1, 0) / wave(2, 0), std::exp((0.5 * 0.5 - 2 * 2) / 2), 1e-5);
  EXPECT_NEAR(wave(3, 17) / wave(2, 17), std::exp(-2.5 * 2.5 / 2), 1e-5);
  EXPECT_NEAR(wave(3, 34), wave(1, 0), 1e-5);
}

}  // namespace
}  // namespace morphvq
