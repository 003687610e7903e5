#include "morphvq/align/surface_fit.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "kernels/cpu/nearest.hpp"
#include "morphvq/base/dense.hpp"

namespace morphvq {
namespace {

constexpr Index most_fit_points = 1000;
constexpr float normal_length = 0.03F;  // Keeps the two sides of a thin sheet apart.

/// Rows of [position, scaled normal].
Matrix placed(const OrientedSamples& samples, const Eigen::Matrix3d& turn, const Point& shift) {
  const Index count = std::min(most_fit_points, samples.positions.rows());
  const Matrix map = turn.cast<float>();
  Matrix points(count, 6);
  points << product(samples.positions.topRows(count), map).rowwise() + shift.cast<float>(),
      product(samples.normals.topRows(count), normal_length * map);
  return points;
}

/// One row a match: how a small turn and shift of `moving` change its gap, and that gap.
Matrix linearised_gaps(const Matrix& fixed, const Matrix& moving) {
  Indices on_moving(fixed.rows());
  Indices on_fixed(moving.rows());
  const kernels::NearestSearch search{{fixed.data(), static_cast<int>(fixed.rows())},
                                      {moving.data(), static_cast<int>(moving.rows())},
                                      6,
                                      on_moving.data(),
                                      on_fixed.data()};
  kernels::cpu::nearest_neighbours({&search, 1});
  Matrix rows(fixed.rows() + moving.rows(), 7);
  const auto fill = [&](Index row, Index i, Index j) {
    // Along the mean normal, two points of one smooth surface have no gap to second order.
    const Eigen::RowVector3f normal =
        (fixed.block<1, 3>(i, 3) + moving.block<1, 3>(j, 3)) / (2 * normal_length);
    const Eigen::RowVector3f point = moving.block<1, 3>(j, 0);
    rows.block<1, 7>(row, 0) << point.cross(normal), normal,
        (fixed.block<1, 3>(i, 0) - point).dot(normal);
  };
  for (Index i = 0; i < fixed.rows(); ++i) fill(i, i, on_moving[i]);
  for (Index j = 0; j < moving.rows(); ++j) fill(fixed.rows() + j, on_fixed[j], j);
  return rows;
}

}  // namespace

RigidFit fit_surfaces(const OrientedSamples& first, const OrientedSamples& second,
                      const Eigen::Matrix3d& start) {
  constexpr int max_iterations = 12;
  constexpr double settled_angle = 2e-3;
  constexpr double damping = 1e-4;  // A round shape leaves some turns undecided.
  const Matrix fixed = placed(first, Eigen::Matrix3d::Identity(), Point::Zero());
  RigidFit fit{start, 0};
  Point shift = Point::Zero();
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    const Matrix rows = linearised_gaps(fixed, placed(second, fit.turn, shift));
    fit.distance = rows.col(6).cwiseAbs().mean();
    MatrixD system = transposed_product(rows.leftCols(6), rows).cast<double>() / rows.rows();
    system.diagonal().array() += damping;
    const VectorD step = solve_positive_definite(system.leftCols(6), system.col(6));
    const Eigen::Vector3d axis = step.head<3>();
    const Eigen::Matrix3d turn = Eigen::AngleAxisd(-axis.norm(), axis.normalized()).matrix();
    fit.turn *= turn;
    shift = shift * turn + step.tail<3>().transpose();
    if (axis.norm() < settled_angle) break;
  }
  return fit;
}

}  // namespace morphvq
