#include "morphvq/align/relief_fit.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "morphvq/base/dense.hpp"
#include "nearest_rows.hpp"

namespace morphvq {
namespace {

constexpr Index relief_points = 1000;
constexpr int relief_columns = 8;
using ReliefRow = Eigen::Matrix<float, 1, relief_columns>;

/// From how the normals turn around a sample. The curvatures are right up to a common factor.
ReliefRow local_relief(const OrientedSamples& samples, Index count, Index centre) {
  constexpr float radius = 0.03F;  // About the spacing of the samples.
  constexpr float normal_weight = 0.08F;
  const Eigen::RowVector3f position = samples.positions.block<1, 3>(centre, 0);
  const Eigen::RowVector3f own_normal = samples.normals.block<1, 3>(centre, 0);
  Eigen::Matrix3f turning = Eigen::Matrix3f::Zero();
  Eigen::RowVector3f normal = Eigen::RowVector3f::Zero();
  float spread = 1e-9F;
  for (Index i = 0; i < count; ++i) {
    const Eigen::RowVector3f offset = samples.positions.block<1, 3>(i, 0) - position;
    const float reach = offset.squaredNorm() / (2 * radius * radius);
    if (reach > 4) continue;
    const Eigen::RowVector3f other = samples.normals.block<1, 3>(i, 0);
    // The far side of a thin sheet is no neighbour.
    const float weight = std::exp(-reach) * std::clamp(1 + 2 * own_normal.dot(other), 0.0F, 1.0F);
    turning += weight * offset.transpose() * (other - own_normal);
    spread += weight * offset.squaredNorm();
    normal += weight * other;
  }
  normal.normalize();
  const Eigen::Matrix3f tangential = Eigen::Matrix3f::Identity() - normal.transpose() * normal;
  const Eigen::Matrix3f shape = tangential * (turning + turning.transpose()) * tangential / spread;
  const float mean = shape.trace() / 2;
  const float apart = (shape - mean * tangential).norm() / std::numbers::sqrt2_v<float>;
  ReliefRow row;
  row << position, normal_weight * normal, mean + apart, mean - apart;
  return row;
}

Vector standard_scores(const Vector& values) {
  return (values.array() - values.mean()).matrix().normalized() * std::sqrt(values.size());
}

/// A shift, a linear map and a dozen broad bumps. The larger a column, the less it costs.
Matrix bending_basis(const Matrix& features) {
  constexpr Index bumps = 12;
  constexpr float width = 0.25F;
  const Matrix positions = features.leftCols(3);
  Matrix basis(positions.rows(), 4 + bumps);
  basis.col(0).setConstant(10);
  basis.middleCols(1, 3) = 3 * positions;
  for (Index bump = 0; bump < bumps; ++bump) {
    const Vector squares = (positions.rowwise() - positions.row(bump)).rowwise().squaredNorm();
    basis.col(4 + bump) = (-squares / (width * width)).array().exp();
  }
  return basis;
}

/// positions ↦ positions · turn + bending_basis · bend
struct Trial {
  RigidFit fit;
  Matrix bend;
};

/// Each round looks more closely at the survivors of the one before.
struct SearchRound {
  Index points;
  int iterations;
  bool bends;
  std::size_t survivors;
};
constexpr std::array<SearchRound, 4> search_rounds{
    {{96, 3, false, 20}, {160, 4, false, 5}, {256, 5, true, 1}, {relief_points, 3, true, 1}}};

/// For each moving point, the sum of the places that it is matched with, and their number.
struct ReliefMatches {
  Matrix sums;
  Vector counts;
  double mean_length = 0;
};

ReliefMatches match_reliefs(const Matrix& fixed, const Matrix& moving) {
  const Index count = moving.rows();
  const NearestRows nearest = nearest_rows(fixed, moving);
  ReliefMatches matches{Matrix::Zero(count, 3), Vector::Zero(count)};
  const auto add = [&](Index i, Index j) {
    matches.sums.block<1, 3>(j, 0) += fixed.block<1, 3>(i, 0);
    matches.counts[j] += 1;
    matches.mean_length +=
        (fixed.block<1, relief_columns>(i, 0) - moving.block<1, relief_columns>(j, 0)).norm();
  };
  for (Index i = 0; i < count; ++i) {
    add(i, nearest.on_moving[i]);
    add(nearest.on_fixed[i], i);
  }
  matches.mean_length /= matches.counts.sum();
  return matches;
}

Matrix turned_features(Matrix features, const Eigen::Matrix3d& turn) {
  const Eigen::Matrix3f map = turn.cast<float>();
  for (Index i = 0; i < features.rows(); ++i) {
    for (const Index column : {0, 3}) features.block<1, 3>(i, column) *= map;
  }
  return features;
}

Eigen::Matrix3d turn_towards(const Matrix& features, const ReliefMatches& matches, double hand) {
  const Eigen::RowVector3f centre = matches.sums.colwise().sum() / matches.counts.sum();
  Eigen::Matrix3f covariance = Eigen::Matrix3f::Zero();
  for (Index i = 0; i < features.rows(); ++i) {
    covariance += features.block<1, 3>(i, 0).transpose() *
                  (matches.sums.block<1, 3>(i, 0) - matches.counts[i] * centre);
  }
  return hand * nearest_rotation(hand * covariance.cast<double>());
}

Matrix bend_towards(const Matrix& turned, const Matrix& basis, const ReliefMatches& matches) {
  constexpr double stiffness = 0.003;
  const auto counts = matches.counts.asDiagonal();
  MatrixD system = transposed_product(basis, Matrix(counts * basis)).cast<double>();
  system.diagonal().array() += stiffness * matches.counts.sum();
  const Matrix gaps = matches.sums - counts * turned.leftCols(3);
  return solve_positive_definite(system, transposed_product(basis, gaps).cast<double>())
      .cast<float>();
}

void improve_trials(std::vector<Trial>& trials, const Matrix& first, const Matrix& second,
                    const SearchRound& round) {
  const Index count = std::min({round.points, first.rows(), second.rows()});
  const Matrix fixed = first.topRows(count);
  const Matrix unmoved = second.topRows(count);
  const Matrix basis = bending_basis(unmoved);
  for (auto& [fit, bend] : trials) {
    const double hand = fit.turn.determinant() < 0 ? -1 : 1;
    for (int iteration = 0; iteration < round.iterations; ++iteration) {
      Matrix moving = turned_features(unmoved, fit.turn);
      if (bend.size() > 0) moving.leftCols(3) += product(basis, bend);
      const ReliefMatches matches = match_reliefs(fixed, moving);
      fit = {turn_towards(unmoved, matches, hand), matches.mean_length};
      if (round.bends) bend = bend_towards(turned_features(unmoved, fit.turn), basis, matches);
    }
  }
}

/// The best first, without those that have come close to a better one.
std::vector<Trial> best_distinct(std::vector<Trial> trials, std::size_t count) {
  constexpr double trace_at_15_degrees = 2.932;
  std::ranges::stable_sort(trials, {}, [](const Trial& trial) { return trial.fit.distance; });
  std::vector<Trial> best;
  for (const Trial& trial : trials) {
    const auto is_close = [&](const Trial& better) {
      return better.fit.turn.cwiseProduct(trial.fit.turn).sum() > trace_at_15_degrees;
    };
    if (best.size() < count && std::ranges::none_of(best, is_close)) best.push_back(trial);
  }
  return best;
}

/// The first axis towards each face and corner of a cube, with eight spins about it: 112 in all.
/// The dense set adds the edges, and has twelve spins: 312.
std::vector<Eigen::Matrix3d> spread_rotations(bool dense) {
  const int spins = dense ? 12 : 8;
  std::vector<Eigen::Matrix3d> rotations;
  for (int code = 0; code < 27; ++code) {
    const Eigen::Vector3i steps(code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1);
    if (steps.isZero() || (steps.squaredNorm() == 2 && !dense)) continue;
    const Eigen::Vector3d axis = steps.cast<double>().normalized();
    for (int spin = 0; spin < spins; ++spin) {
      const Eigen::Vector3d across =
          Eigen::AngleAxisd(2 * std::numbers::pi * spin / spins, axis) * axis.unitOrthogonal();
      rotations.emplace_back() << axis, across, axis.cross(across);
    }
  }
  return rotations;
}

}  // namespace

Matrix relief_features(const OrientedSamples& samples) {
  constexpr float curvature_weight = 0.04F;
  constexpr float most_deviations = 3;  // Or a sharp rim would take all the variance.
  Matrix features(std::min(relief_points, samples.positions.rows()), relief_columns);
  for (Index i = 0; i < features.rows(); ++i) {
    features.row(i) = local_relief(samples, features.rows(), i);
  }
  for (const Index column : {6, 7}) {
    const Vector squashed =
        (standard_scores(features.col(column)) / most_deviations).array().tanh();
    features.col(column) = curvature_weight * standard_scores(squashed);
  }
  return features;
}

PairFit fit_reliefs(const Matrix& first, const Matrix& second) {
  constexpr double nearly_round = 0.8;
  const PrincipalAxes a = principal_axes(first.leftCols(3));
  const PrincipalAxes b = principal_axes(second.leftCols(3));
  // Nothing but its relief draws a round shape to its pose, and only from nearby.
  const bool is_round =
      std::max(a.lengths[2] / a.lengths[0], b.lengths[2] / b.lengths[0]) > nearly_round;
  const auto best_of_hand = [&](double hand) {
    std::vector<Trial> trials;
    for (const Eigen::Matrix3d& rotation : spread_rotations(is_round)) {
      trials.push_back({{hand * b.directions.transpose() * rotation * a.directions}, {}});
    }
    for (const SearchRound& round : search_rounds) {
      improve_trials(trials, first, second, round);
      trials = best_distinct(std::move(trials), round.survivors * (is_round ? 3 : 1));
    }
    return trials.front().fit;
  };
  return {best_of_hand(1), best_of_hand(-1)};
}

}  // namespace morphvq
