#include "morphvq/align/surface_fit.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "morphvq/base/dense.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "nearest_rows.hpp"

namespace morphvq {
namespace {

constexpr Index most_fit_points = 1000;
constexpr Index rigid_freedoms = 6;
constexpr Index gap_column = 7;
constexpr double settled_step = 2e-3;

/// Follows the map with a small turn, shift and, if the step has seven entries, growth.
void advance(Similarity& map, const VectorD& step) {
  const Eigen::Vector3d axis = step.head<3>();
  const Eigen::Matrix3d further = Eigen::AngleAxisd(-axis.norm(), axis.normalized()).matrix();
  const double growth = step.size() > rigid_freedoms ? std::exp(step[rigid_freedoms]) : 1;
  map.turn *= further;
  map.shift = growth * map.shift * further + step.segment<3>(3).transpose();
  map.scale *= growth;
}

/// Rows of [position, scaled normal]. The normals keep the two sides of a thin sheet apart.
Matrix placed(const OrientedSamples& samples, const Similarity& map, float normal_length,
              Index count = most_fit_points) {
  count = std::min(count, samples.positions.rows());
  const Matrix turn = map.turn.cast<float>();
  Matrix points(count, 6);
  points
      << product(samples.positions.topRows(count), static_cast<float>(map.scale) * turn).rowwise() +
             map.shift.cast<float>(),
      product(samples.normals.topRows(count), normal_length * turn);
  return points;
}

/// One row a match: how a small turn, shift and growth of `moving` change its gap, and that gap.
Matrix linearised_gaps(const Matrix& fixed, const Matrix& moving, const NearestRows& nearest,
                       float normal_length) {
  const Index forward = std::ssize(nearest.on_moving);
  Matrix rows(forward + moving.rows(), gap_column + 1);
  const auto fill = [&](Index row, Index i, Index j) {
    // Along the mean normal, two points of one smooth surface have no gap to second order.
    const Eigen::RowVector3f normal =
        (fixed.block<1, 3>(i, 3) + moving.block<1, 3>(j, 3)) / (2 * normal_length);
    const Eigen::RowVector3f point = moving.block<1, 3>(j, 0);
    rows.block<1, gap_column + 1>(row, 0) << point.cross(normal), normal, point.dot(normal),
        (fixed.block<1, 3>(i, 0) - point).dot(normal);
  };
  for (Index i = 0; i < forward; ++i) fill(i, i, nearest.on_moving[i]);
  for (Index j = 0; j < moving.rows(); ++j) fill(forward + j, nearest.on_fixed[j], j);
  return rows;
}

/// The least-squares step in the first `freedoms` columns that closes the gaps.
VectorD closing_step(const Matrix& rows, Index freedoms) {
  constexpr double damping = 1e-4;  // A round shape leaves some turns undecided.
  MatrixD system = transposed_product(rows.leftCols(freedoms), rows).cast<double>() / rows.rows();
  system.diagonal().array() += damping;
  return solve_positive_definite(system.leftCols(freedoms), system.col(gap_column));
}

}  // namespace

OrientedSamples oriented_vertices(const TriangleMesh& mesh) {
  return {mesh.vertices.cast<float>(), vertex_normals(mesh).cast<float>()};
}

RigidFit fit_surfaces(const OrientedSamples& first, const OrientedSamples& second,
                      const Eigen::Matrix3d& start) {
  constexpr int max_iterations = 12;
  constexpr float normal_length = 0.03F;
  const Matrix fixed = placed(first, {}, normal_length);
  Similarity map{start};
  double distance = 0;
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    const Matrix moving = placed(second, map, normal_length);
    const Matrix rows = linearised_gaps(fixed, moving, nearest_rows(fixed, moving), normal_length);
    distance = rows.col(gap_column).cwiseAbs().mean();
    const VectorD step = closing_step(rows, rigid_freedoms);
    advance(map, step);
    if (step.head<3>().norm() < settled_step) break;
  }
  return {map.turn, distance};
}

Overlay lay_onto(const OrientedSamples& laid, const OrientedSamples& other) {
  constexpr int max_iterations = 16;
  constexpr Index steering_points = 400;
  constexpr float normal_length = 0.06F;
  constexpr float usual_gap = 0.01F;  // Wider ones, such as those of a broken face, count for less.
  const Matrix fixed = placed(other, {}, normal_length);
  const auto gaps_of = [&](const Matrix& moving, const Indices& on_fixed) {
    return linearised_gaps(fixed, moving, {{}, on_fixed}, normal_length);
  };
  Similarity map;
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    const Matrix moving = placed(laid, map, normal_length, steering_points);
    const Matrix rows = gaps_of(moving, nearest_rows(fixed, moving).on_fixed);
    const Vector root_weights =
        (1 + (rows.col(gap_column).array() / usual_gap).square()).rsqrt().sqrt();
    const VectorD step = closing_step(root_weights.asDiagonal() * rows, rigid_freedoms + 1);
    advance(map, step);
    if (step.norm() < 2 * settled_step) break;
  }
  const Matrix moving = placed(laid, map, normal_length);
  const NearestRows nearest = nearest_rows(fixed, moving);
  return {(moving - fixed(nearest.on_fixed, Eigen::all)).rowwise().norm(),
          (fixed - moving(nearest.on_moving, Eigen::all)).rowwise().norm(),
          gaps_of(moving, nearest.on_fixed).col(gap_column).cwiseAbs().mean(), map};
}

}  // namespace morphvq
