#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "morphvq/base/random.hpp"
#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/sampling.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

MatrixD normal_draws(Random& random, Index rows, Index columns) {
  return MatrixD::NullaryExpr(rows, columns, [&] { return random.normal(); });
}

TEST(ClosestOnTriangle, NoCornerLiesDownhillInAnyDimension) {
  // A point q of a convex set is nearest to p exactly when (p − q)·(corner − q) ≤ 0 for all
  // corners.
  Random random(1, "triangles");
  for (int trial = 0; trial < 4000; ++trial) {
    MatrixD corners = normal_draws(random, 3, trial % 3 == 0 ? 25 : 2);
    const int defect = trial % 8;
    if (defect == 0) corners.row(2) = 1.7 * corners.row(1) - 0.7 * corners.row(0);
    if (defect == 1 || defect == 2) corners.row(1) = corners.row(0);
    if (defect == 2 || defect == 3) corners.row(2) = corners.row(1);
    const Eigen::RowVectorXd p = normal_draws(random, 1, corners.cols());
    const Eigen::RowVectorXd u = corners.row(1) - corners.row(0);
    const Eigen::RowVectorXd v = corners.row(2) - corners.row(0);
    const Eigen::RowVectorXd w = p - corners.row(0);
    const Eigen::RowVector3d weights =
        closest_on_triangle(u.dot(u), u.dot(v), v.dot(v), w.dot(u), w.dot(v));
    ASSERT_GE(weights.minCoeff(), 0);
    ASSERT_NEAR(weights.sum(), 1, 1e-12);
    const Eigen::RowVectorXd q = weights * corners;
    for (const auto corner : corners.rowwise()) ASSERT_LT((p - q).dot(corner - q), 1e-6);
  }
}

TEST(SurfaceLocator, AgreesWithTryingEveryFace) {
  const TriangleMesh mesh = joined(torus(0.3, 19), flat_grid(5));
  const SurfaceLocator locator(mesh);
  Random random(1, "queries");
  for (int trial = 0; trial < 300; ++trial) {
    const Point point = normal_draws(random, 1, 3);
    double least = std::numeric_limits<double>::infinity();
    for (int face = 0; face < mesh.faces.rows(); ++face) {
      least = std::min(least, (position(mesh, closest_on_face(mesh, face, point)) - point).norm());
    }
    EXPECT_NEAR((position(mesh, locator.closest(point)) - point).norm(), least, 1e-12);
  }
}

TEST(FarthestPoints, EachSampleIsFarthestFromThoseBeforeIt) {
  Random random(1, "cloud");
  const Points points = normal_draws(random, 1500, 3);
  VectorD gaps = (points.rowwise() - points.colwise().mean()).rowwise().norm();
  const Indices samples = farthest_points(points, 400);
  ASSERT_EQ(samples.size(), 400);
  for (const int sample : samples) {
    ASSERT_EQ(gaps[sample], gaps.maxCoeff());
    const VectorD distances = (points.rowwise() - points.row(sample)).rowwise().norm();
    gaps = sample == samples[0] ? distances : gaps.cwiseMin(distances);
  }
}

TEST(FarthestPoints, TakesEveryRowOnceEvenIfSomeCoincide) {
  const Points points = joined(flat_grid(9), flat_grid(9)).vertices;
  Indices samples = farthest_points(points, 1000);
  std::ranges::sort(samples);
  Indices rows(200);
  std::iota(rows.begin(), rows.end(), 0);
  EXPECT_EQ(samples, rows);
  EXPECT_EQ(farthest_points(points.topRows(1), 3), Indices{0});
}

}  // namespace
}  // namespace morphvq
