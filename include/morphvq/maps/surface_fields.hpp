#pragma once
#include "morphvq/mesh/eigenbasis.hpp"

namespace morphvq {

/// What matching knows of a surface, one row a point. The surface is centred, of unit area and in
/// the common frame. Its vertices are in farthest point order, so the first rows are even samples.
struct SurfaceFields {
  Matrix positions;
  Matrix normals;
  Matrix smooth_normals;  ///< Averaged over about a sample's share of the surface, so short where
                          ///< it is rough.
  Matrix curvature;       ///< Mean curvature smoothed in the basis, with mean 0 and variance 1.
  Matrix fine_curvature;  ///< The same at the scale of smooth_normals.
  Matrix descriptors;     ///< Learned, with rows of about unit length; no columns without learning.
  Eigenbasis basis;

  [[nodiscard]] int size() const { return static_cast<int>(positions.rows()); }
  /// The first `count` points, or all if there are fewer.
  [[nodiscard]] SurfaceFields first(int count) const;
  /// Applies an orthogonal map, which may mirror.
  void turn(const Eigen::Matrix3d& pose);
};

[[nodiscard]] SurfaceFields surface_fields(const TriangleMesh& mesh, Eigenbasis basis);

/// The length, in units of √area, that a unit difference in each feature counts for in a match.
struct FeatureWeights {
  double normal = 0;
  double smooth_normal = 0;
  double curvature = 0;
  double fine_curvature = 0;
  double descriptor = 0;

  static void fields(auto& self, auto&& visit) {
    visit("normal", self.normal);
    visit("smooth_normal", self.smooth_normal);
    visit("curvature", self.curvature);
    visit("fine_curvature", self.fine_curvature);
    visit("descriptor", self.descriptor);
  }
};

/// The rows of `latent`, followed by those points' weighted features, without any of weight zero.
/// Where two shapes correspond, these are nearest neighbours.
[[nodiscard]] Matrix anchor_features(const SurfaceFields& surface, const Matrix& latent,
                                     const FeatureWeights& weights);

/// (size, points): takes a function on the first points to its least-squares coefficients in the
/// columns of `basis`: (points, size).
[[nodiscard]] Matrix basis_projector(const MatrixView& basis);

}  // namespace morphvq
