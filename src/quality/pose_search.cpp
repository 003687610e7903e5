#include "morphvq/quality/pose_search.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <limits>

#include "morphvq/base/dense.hpp"
#include "morphvq/base/random.hpp"

namespace morphvq {
namespace {

struct TriedPose {
  Eigen::Matrix3d turn;
  double distance = 0;
};

TriedPose settled_from(const Eigen::Matrix3d& start, const OrientedSamples& shape,
                       const OrientedSamples& reference) {
  constexpr double least_scale = 0.55;  // Anything fits if it may shrink to a speck.
  const Matrix map = start.cast<float>();
  const Overlay overlay =
      lay_onto({product(shape.positions, map), product(shape.normals, map)}, reference);
  return {start * overlay.map.turn, overlay.map.scale < least_scale
                                        ? std::numeric_limits<double>::infinity()
                                        : overlay.from_laid.mean()};
}

TriedPose best_on_any(const Eigen::Matrix3d& start, const OrientedSamples& shape,
                      const std::vector<OrientedSamples>& references) {
  std::vector<TriedPose> tried;
  tried.reserve(references.size());
  for (const OrientedSamples& reference : references) {
    tried.push_back(settled_from(start, shape, reference));
  }
  return std::ranges::min(tried, {}, &TriedPose::distance);
}

}  // namespace

std::optional<Eigen::Matrix3d> find_better_pose(const OrientedSamples& shape,
                                                const std::vector<OrientedSamples>& references,
                                                Mirroring mirroring) {
  constexpr int turns = 120;
  constexpr int finalists = 12;
  constexpr double clearly_better = 0.75;
  Random random(0, "pose search");
  std::vector<TriedPose> tried;
  for (int turn = 0; turn < turns; ++turn) {
    Eigen::Quaterniond rotation;
    for (double& coefficient : rotation.coeffs()) coefficient = random.normal();
    const Eigen::Matrix3d start = rotation.normalized().toRotationMatrix();
    const OrientedSamples& reference = references[turn % references.size()];
    tried.push_back(settled_from(start, shape, reference));
    if (mirroring == Mirroring::consider) tried.push_back(settled_from(-start, shape, reference));
  }
  std::ranges::stable_sort(tried, {}, &TriedPose::distance);
  tried.resize(finalists);
  for (TriedPose& pose : tried) pose = best_on_any(pose.turn, shape, references);
  const TriedPose best = std::ranges::min(tried, {}, &TriedPose::distance);
  const TriedPose present = best_on_any(Eigen::Matrix3d::Identity(), shape, references);
  if (best.distance < clearly_better * present.distance) return best.turn;
  return std::nullopt;
}

}  // namespace morphvq
