#include "morphvq/mesh/eigenbasis.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "mesh_checks.hpp"
#include "morphvq/base/dense.hpp"
#include "morphvq/mesh/laplacian.hpp"
#include "morphvq/mesh/remesh.hpp"
#include "src/mesh/lanczos.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

void expect_orthonormal_solutions(const TriangleMesh& mesh, const Eigenbasis& basis) {
  const Eigen::MatrixXd phi = basis.vectors.cast<double>();
  const Eigen::MatrixXd weighted = lumped_mass(mesh).asDiagonal() * phi;
  EXPECT_TRUE((phi.transpose() * weighted).isIdentity(1e-5));
  const Eigen::MatrixXd stiff = cotan_laplacian(mesh) * phi;
  EXPECT_LE((stiff - weighted * basis.values.cast<double>().asDiagonal()).norm(),
            1e-4 * stiff.norm() + 1e-5 * phi.norm());
}

void expect_dense_spectrum(const TriangleMesh& mesh, std::initializer_list<int> counts) {
  const VectorD scale = lumped_mass(mesh).cwiseSqrt().cwiseInverse();
  const MatrixD L = cotan_laplacian(mesh);
  const VectorD exact = symmetric_eigen(scale.asDiagonal() * L * scale.asDiagonal()).values;
  for (const int count : counts) {
    SCOPED_TRACE(count);
    const Eigenbasis basis = eigenbasis(mesh, count);
    for (int k = 0; k < count; ++k) ASSERT_NEAR(basis.values[k], exact[k], 1e-6 * (1 + exact[k]));
    expect_orthonormal_solutions(mesh, basis);
  }
}

TEST(Eigenbasis, ASphereHasEachHarmonicAsOftenAsItShould) {
  const TriangleMesh sphere = icosphere(5);
  const Eigenbasis basis = eigenbasis(sphere, 100);
  for (int k = 0; k < 100; ++k) {
    const double degree = std::floor(std::sqrt(k));
    const double exact = degree * (degree + 1);
    // Linear elements are off by about λ h² / 16, which is 0.8% at degree 9.
    EXPECT_NEAR(basis.values[k], exact, 1e-6 + 0.012 * exact);
  }
  expect_orthonormal_solutions(sphere, basis);
}

TEST(Eigenbasis, AnOpenSquareHasTheNeumannSpectrum) {
  const Eigenbasis basis = eigenbasis(flat_grid(40), 8);
  const Vector squares{{0, 1, 1, 2, 4, 4, 5, 5}};
  const auto unit = static_cast<float>(std::numbers::pi * std::numbers::pi);
  EXPECT_LT((basis.values / unit - squares).cwiseAbs().maxCoeff(), 0.02);
}

TEST(Eigenbasis, AgreesWithADenseSolverWhereverTheCountCutsARepeatedValue) {
  expect_dense_spectrum(icosphere(3), {1, 2, 3, 4, 7, 9, 12, 16, 25, 30, 36, 49, 64, 70, 100});
  expect_dense_spectrum(torus(0.4, 24), {5, 20, 50, 100});
}

TEST(Eigenbasis, FindsEveryPairOfATinyMesh) {
  expect_dense_spectrum(cube(), {1, 7, 8});
  expect_dense_spectrum(icosphere(1), {20, 42});
}

TEST(Eigenbasis, FindsTheSpectrumOfEachOfSeveralPieces) {
  const TriangleMesh twins = joined(icosphere(2), icosphere(2));
  expect_dense_spectrum(joined(twins, torus(0.3, 14)), {3, 10, 40});
  expect_dense_spectrum(joined(twins, twins), {4, 16, 36});
}

TEST(Eigenbasis, ValuesScaleWithTheInverseSquareOfTheUnit) {
  const TriangleMesh mesh = remesh(scaled_and_moved(icosphere(3), {1, 1.4, 2.3}), 2000);
  const Vector values = eigenbasis(mesh, 40).values;
  for (const double unit : {1e-6, 1e6}) {
    const TriangleMesh scaled = scaled_and_moved(mesh, Point::Constant(unit));
    const Eigenbasis basis = eigenbasis(scaled, 40);
    EXPECT_TRUE((basis.values * unit * unit).isApprox(values, 1e-5F));
    expect_orthonormal_solutions(scaled, basis);
  }
}

TEST(Eigenbasis, GivesTheSameBitsWhateverCameBefore) {
  const Eigenbasis first = eigenbasis(icosphere(3), 20);
  EXPECT_EQ(eigenbasis(torus(0.3, 17), 9).values.size(), 9);
  EXPECT_EQ(eigenbasis(icosphere(3), 20).vectors, first.vectors);
}

TEST(Eigenbasis, ReportsASliverThatWouldAddAFalseEigenvalue) {
  TriangleMesh mesh = icosphere(3);
  const auto face = mesh.faces.row(0);
  mesh.vertices.row(face[0]) = (mesh.vertices.row(face[1]) + mesh.vertices.row(face[2])) / 2;
  mesh.vertices.row(face[0]) *= 1 + 1e-15;
  EXPECT_THROW((void)eigenbasis(mesh, 20), std::runtime_error);
}

TEST(Eigenbasis, ReportsAnIterationThatDoesNotConverge) {
  // The largest of these values are too close for the iterations allowed.
  const VectorD values = VectorD::LinSpaced(4000, 0, 3).array().cos();
  const auto crowded = [&](const Eigen::Map<const VectorD>& x, Eigen::Map<VectorD> y) {
    y = values.cwiseProduct(x);
  };
  const auto spoil = [](const Eigen::Map<const VectorD>&, Eigen::Map<VectorD> y) {
    y.setConstant(std::nan(""));
  };
  const VectorD start = VectorD::Ones(values.size());
  EXPECT_THROW((void)largest_eigenpairs(crowded, start, 5), std::runtime_error);
  testing::internal::CaptureStderr();
  EXPECT_THROW((void)largest_eigenpairs(spoil, start, 5), std::runtime_error);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Eigenbasis, RefusesWhatHasNoAnswer) {
  TriangleMesh mesh = cube();
  EXPECT_THROW((void)eigenbasis(mesh, 9), std::invalid_argument);
  mesh.faces.conservativeResize(2, 3);
  EXPECT_THROW((void)eigenbasis(mesh, 2), std::invalid_argument);
}

}  // namespace
}  // namespace morphvq
