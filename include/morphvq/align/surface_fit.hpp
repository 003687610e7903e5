#pragma once
#include "morphvq/align/rigid_fit.hpp"

namespace morphvq {

/// Farthest point samples of a centred surface of unit area, in order, with unit normals.
struct OrientedSamples {
  Matrix positions;
  Matrix normals;

  static void fields(auto& self, auto&& visit) {
    visit("positions", self.positions);
    visit("normals", self.normals);
  }
};

/// Point-to-plane iterative closest points from `start`, keeping its hand. The distance is the mean
/// gap between the surfaces along their normals.
///
/// An assignment of a few hundred points finds the right basin, but can stop several degrees short
/// and cannot tell two samplings of one surface from two similar surfaces. This does neither.
[[nodiscard]] RigidFit fit_surfaces(const OrientedSamples& first, const OrientedSamples& second,
                                    const Eigen::Matrix3d& start);

}  // namespace morphvq
