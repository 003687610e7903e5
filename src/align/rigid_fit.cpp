#include "morphvq/align/rigid_fit.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "kernels/cpu/assignment.hpp"
#include "morphvq/base/dense.hpp"

namespace morphvq {
namespace {

using Cloud3 = Eigen::Matrix<float, Eigen::Dynamic, 3, Eigen::RowMajor>;

/// Turns of the principal frame that cover what its axes leave open, up to the signs of the axes.
std::vector<Eigen::Matrix3d> ambiguous_turns(const PrincipalAxes& a, const PrincipalAxes& b) {
  constexpr double nearly_equal = 0.9;
  const auto turns_in_plane = [&](int longer, const Eigen::Vector3d& normal) {
    const double ratio = std::max(a.lengths[longer + 1] / a.lengths[longer],
                                  b.lengths[longer + 1] / b.lengths[longer]);
    const int count = ratio > nearly_equal ? 3 : 1;
    std::vector<Eigen::Matrix3d> turns(count);
    for (int i = 0; i < count; ++i)
      turns[i] = Eigen::AngleAxisd(std::numbers::pi * i / count, normal);
    return turns;
  };
  std::vector<Eigen::Matrix3d> turns;
  for (const auto& about_short : turns_in_plane(0, Eigen::Vector3d::UnitZ())) {
    for (const auto& about_long : turns_in_plane(1, Eigen::Vector3d::UnitX())) {
      turns.emplace_back(about_short * about_long);
    }
  }
  return turns;
}

}  // namespace

Matrix normalised_cloud(const MatrixView& points) {
  return (points.rowwise() - points.colwise().mean()).normalized();
}

PrincipalAxes principal_axes(const Matrix& cloud) {
  const SymmetricEigen moments = symmetric_eigen(transposed_product(cloud, cloud).cast<double>());
  PrincipalAxes axes{moments.vectors.transpose().colwise().reverse(),
                     moments.values.reverse().cwiseMax(0).cwiseSqrt()};
  // Signs follow the cloud's skew rather than the solver, so that they do not depend on its pose.
  for (int axis = 0; axis < 2; ++axis) {
    const VectorD along = cloud.cast<double>() * axes.directions.row(axis).transpose();
    if (along.array().cube().sum() < 0) axes.directions.row(axis) *= -1;
  }
  axes.directions.row(2) = axes.directions.row(0).cross(axes.directions.row(1));
  return axes;
}

MatchedFit refine_fit(const Matrix& first, const Matrix& second, const Eigen::Matrix3d& start) {
  constexpr int max_iterations = 50;
  constexpr double least_gain = 1e-3;
  const auto count = static_cast<int>(first.rows());
  const Eigen::Map<const Cloud3> a(first.data(), count, 3);
  const Eigen::Map<const Cloud3> b(second.data(), count, 3);
  const double hand = start.determinant() < 0 ? -1 : 1;
  MatchedFit result{{start, std::numeric_limits<double>::infinity()}, Indices(count)};
  Vector prices = Vector::Zero(count);
  Cloud3 turned(count, 3);
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    turned.noalias() = b.lazyProduct(result.fit.turn.cast<float>());
    kernels::cpu::assign({count, a.data(), turned.data(), prices.data(), result.match.data()});
    Eigen::Matrix3d covariance = Eigen::Matrix3d::Zero();
    for (int i = 0; i < count; ++i) {
      covariance.noalias() +=
          b.row(result.match[i]).cast<double>().transpose() * a.row(i).cast<double>();
    }
    const double before = result.fit.distance;
    result.fit.turn = hand * nearest_rotation(hand * covariance);
    const double overlap = result.fit.turn.cwiseProduct(covariance).sum();
    result.fit.distance = std::sqrt(std::max(0.0, 2 - 2 * overlap));
    if (result.fit.distance >= (1 - least_gain) * before) break;
  }
  return result;
}

PairFit fit_pair(const Matrix& first, const Matrix& second) {
  const PrincipalAxes first_axes = principal_axes(first);
  const PrincipalAxes second_axes = principal_axes(second);
  PairFit best;
  best.same_hand.distance = best.other_hand.distance = std::numeric_limits<double>::infinity();
  for (const Eigen::Matrix3d& turn : ambiguous_turns(first_axes, second_axes)) {
    for (unsigned signs = 0; signs < 8; ++signs) {
      const auto sign = [&](unsigned axis) { return ((signs >> axis) & 1U) != 0 ? -1.0 : 1.0; };
      const Eigen::Vector3d flip(sign(0), sign(1), sign(2));
      const Eigen::Matrix3d start =
          second_axes.directions.transpose() * flip.asDiagonal() * turn * first_axes.directions;
      const RigidFit fit = refine_fit(first, second, start).fit;
      RigidFit& rival = flip.prod() < 0 ? best.other_hand : best.same_hand;
      if (fit.distance < rival.distance) rival = fit;
    }
  }
  return best;
}

}  // namespace morphvq
