#include <gtest/gtest.h>

#include "mesh_checks.hpp"
#include "morphvq/mesh/curvature.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/laplacian.hpp"
#include "morphvq/mesh/remesh.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

TEST(Geometry, AreaAndCentroidIgnoreTheTriangulation) {
  TriangleMesh square = flat_grid(7);
  square.vertices = square.vertices.array().cube();
  EXPECT_NEAR(surface_area(square), 1, 1e-12);
  EXPECT_LT((surface_centroid(square) - Point(0.5, 0.5, 0)).norm(), 1e-12);
}

TEST(Geometry, SphereNormalsAreItsPositions) {
  const TriangleMesh sphere = icosphere(4);
  EXPECT_LT((vertex_normals(sphere) - sphere.vertices).rowwise().norm().maxCoeff(), 0.01);
}

TEST(Laplacian, IsSymmetricAndItsRowsSumToZero) {
  const Eigen::MatrixXd L = cotan_laplacian(torus(0.4, 12));
  EXPECT_EQ(L, L.transpose());
  EXPECT_LT(L.rowwise().sum().cwiseAbs().maxCoeff(), 1e-12);
}

TEST(Laplacian, TheCoordinatesHaveTwiceTheAreaAsEnergy) {
  // On every face, the squared gradients of x, y and z sum to 2.
  for (const TriangleMesh& mesh : {torus(0.3, 15), dome(2)}) {
    const Points bent = cotan_laplacian(mesh) * mesh.vertices;
    EXPECT_NEAR(bent.cwiseProduct(mesh.vertices).sum(), 2 * surface_area(mesh), 1e-10);
    EXPECT_NEAR(lumped_mass(mesh).sum(), surface_area(mesh), 1e-10);
  }
}

TEST(Laplacian, IsTheFivePointStencilOnAGrid) {
  const TriangleMesh grid = flat_grid(2);
  const VectorD stencil{{0, -1, 0, -1, 4, -1, 0, -1, 0}};
  EXPECT_LT((VectorD(cotan_laplacian(grid).col(4)) - stencil).norm(), 1e-12);
  EXPECT_NEAR(lumped_mass(grid)[4], 0.25, 1e-12);
}

TEST(Curvature, IsTheInverseRadiusOfASphereUpToItsBoundary) {
  const TriangleMesh cap = scaled_and_moved(dome(4), Point::Constant(2));
  EXPECT_LT((mean_curvature(cap).array() - 0.5).abs().maxCoeff(), 0.01);
  EXPECT_LT((mean_curvature(reversed(cap)).array() + 0.5).abs().maxCoeff(), 0.01);
}

TEST(Curvature, FollowsTheFormulaForATorusOnAnIrregularMesh) {
  constexpr double tube = 0.4;
  const TriangleMesh mesh = remesh(torus(tube, 200), 2000);
  const Eigen::ArrayXd radius = mesh.vertices.leftCols(2).rowwise().norm();
  const Eigen::ArrayXd exact = (2 - 1 / radius) / (2 * tube);
  // The exact values run from 0.42 to 1.61, and the error is of first order in the edge length.
  EXPECT_LT((mean_curvature(mesh).array() - exact).abs().mean(), 0.04);
}

}  // namespace
}  // namespace morphvq
