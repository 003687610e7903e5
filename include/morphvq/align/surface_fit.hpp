#pragma once
#include "morphvq/align/rigid_fit.hpp"
#include "morphvq/mesh/triangle_mesh.hpp"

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

/// Of such a surface whose vertices are in that order.
[[nodiscard]] OrientedSamples oriented_vertices(const TriangleMesh& mesh);

/// Point-to-plane iterative closest points from `start`, keeping its hand. The distance is the mean
/// gap between the surfaces along their normals.
///
/// An assignment of a few hundred points finds the right basin, but can stop several degrees short
/// and cannot tell two samplings of one surface from two similar surfaces. This does neither.
[[nodiscard]] RigidFit fit_surfaces(const OrientedSamples& first, const OrientedSamples& second,
                                    const Eigen::Matrix3d& start);

/// p ↦ scale · p · turn + shift
struct Similarity {
  Eigen::Matrix3d turn = Eigen::Matrix3d::Identity();
  Point shift = Point::Zero();
  double scale = 1;
};

/// How one surface lies on another after lay_onto().
struct Overlay {
  Vector from_laid;   ///< From each of its samples to the other's, in position and normal.
  Vector from_other;  ///< The reverse.
  double gap = 0;     ///< The mean distance from it to the other surface, along their normals.
  Similarity map;
};

/// Turns, shifts and scales `laid`, from where it is, until its points lie on `other`. Nothing
/// pulls the other way, so a fragment settles on its own part of a whole bone.
[[nodiscard]] Overlay lay_onto(const OrientedSamples& laid, const OrientedSamples& other);

}  // namespace morphvq
