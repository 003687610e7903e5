#pragma once
#include "morphvq/mesh/eigenbasis.hpp"

namespace morphvq {

/// What matching knows of a surface, one row a point. The surface is centred, of unit area and in
/// the common frame. Its vertices are in farthest point order, so the first rows are even samples.
struct SurfaceFields {
  Matrix positions;
  Matrix normals;
  Matrix curvature;    ///< Mean curvature, smoothed in the basis; mean 0 and variance 1.
  Matrix descriptors;  ///< Learned, with rows of about unit length; no columns without learning.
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
  double curvature = 0;
  double descriptor = 0;

  static void fields(auto& self, auto&& visit) {
    visit("normal", self.normal);
    visit("curvature", self.curvature);
    visit("descriptor", self.descriptor);
  }
};

/// [latent, normal, curvature, descriptor] for the points that `latent` has rows for: where two
/// shapes correspond, these are nearest neighbours.
[[nodiscard]] Matrix anchor_features(const SurfaceFields& surface, const Matrix& latent,
                                     const FeatureWeights& weights);

/// (size, points): takes a function on the first points to its least-squares coefficients in the
/// first `size` eigenfunctions.
[[nodiscard]] Matrix basis_projector(const MatrixView& basis);

/// Extends values on the first points to all points, as a weighted mean over nearby samples.
[[nodiscard]] Matrix interpolate_samples(const SurfaceFields& surface, const Matrix& values);

}  // namespace morphvq
