#include "morphvq/align/newcomer_pose.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/align/alignment.hpp"
#include "morphvq/align/relief_fit.hpp"
#include "morphvq/base/dense.hpp"

namespace morphvq {

RigidFit agreed_fit(const std::vector<RigidFit>& fits) {
  constexpr double least_distance = 1e-6;  // A copy outweighs all others, but not infinitely.
  Eigen::Matrix3d best_sum = Eigen::Matrix3d::Identity();
  double best_support = 0;
  for (const RigidFit& proposal : fits) {
    Eigen::Matrix3d sum = Eigen::Matrix3d::Zero();
    double support = 0;
    for (const RigidFit& fit : fits) {
      if (!nearly_same_turn(fit.turn, proposal.turn)) continue;
      const double weight = std::pow(std::max(fit.distance, least_distance), -4);
      sum += weight * fit.turn;
      support += weight;
    }
    if (support <= best_support) continue;
    best_sum = sum / support;
    best_support = support;
  }
  return {nearest_orthogonal(best_sum), std::pow(best_support, -0.25)};
}

PairFit rough_pose_among(const OrientedSamples& shape, const std::vector<OrientedSamples>& others) {
  const Matrix relief = relief_features(shape);
  std::vector<RigidFit> same_hand;
  std::vector<RigidFit> other_hand;
  for (const OrientedSamples& other : others) {
    const PairFit fit = fit_reliefs(relief_features(other), relief);
    same_hand.push_back(fit.same_hand);
    other_hand.push_back(fit.other_hand);
  }
  return {agreed_fit(same_hand), agreed_fit(other_hand)};
}

SettledPose settle_pose_among(const OrientedSamples& shape,
                              const std::vector<OrientedSamples>& others,
                              const Eigen::Matrix3d& rough, int points) {
  const Matrix cloud = normalised_cloud(shape.positions.topRows(points));
  std::vector<RigidFit> fits;
  for (const OrientedSamples& other : others) {
    const RigidFit assigned =
        refine_fit(normalised_cloud(other.positions.topRows(points)), cloud, rough).fit;
    fits.push_back(settle_on_surfaces(assigned, other, shape));
    if (!nearly_same_turn(fits.back().turn, rough)) fits.back().turn = rough;
  }
  const auto closest = std::ranges::min_element(fits, {}, &RigidFit::distance) - fits.begin();
  return {agreed_fit(fits).turn, static_cast<int>(closest)};
}

OrientedSamples turned_samples(const OrientedSamples& samples, const Eigen::Matrix3d& turn) {
  const Matrix map = turn.cast<float>();
  return {product(samples.positions, map), product(samples.normals, map)};
}

}  // namespace morphvq
