#pragma once
#include <array>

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
  /// The larger and the smaller principal curvature at the scale of smooth_normals, each squashed
  /// and standardised. Together they tell a cusp from a crest, and a notch from a groove.
  Matrix max_curvature;
  Matrix min_curvature;
  /// Which way a crest or groove runs: the traceless part of the shape operator in an orthonormal
  /// basis of five, squashed to rows shorter than 1.
  Matrix anisotropy;
  Matrix descriptors;  ///< Learned, with rows of about unit length; no columns without learning.
  Eigenbasis basis;

  [[nodiscard]] int size() const { return static_cast<int>(positions.rows()); }
  /// All but the basis.
  [[nodiscard]] static constexpr auto point_fields() {
    return std::array{&SurfaceFields::positions,      &SurfaceFields::normals,
                      &SurfaceFields::smooth_normals, &SurfaceFields::curvature,
                      &SurfaceFields::max_curvature,  &SurfaceFields::min_curvature,
                      &SurfaceFields::anisotropy,     &SurfaceFields::descriptors};
  }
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
  double max_curvature = 0;
  double min_curvature = 0;
  double anisotropy = 0;
  double descriptor = 0;

  static void fields(auto& self, auto&& visit) {
    visit("normal", self.normal);
    visit("smooth_normal", self.smooth_normal);
    visit("curvature", self.curvature);
    visit("max_curvature", self.max_curvature);
    visit("min_curvature", self.min_curvature);
    visit("anisotropy", self.anisotropy);
    visit("descriptor", self.descriptor);
  }
};

/// The rows of `latent`, followed by those points' weighted features, without any of weight zero.
/// Where two shapes correspond, these are nearest neighbours.
[[nodiscard]] Matrix anchor_features(const SurfaceFields& surface, const Matrix& latent,
                                     const FeatureWeights& weights);

/// How many of those columns come before the descriptors.
[[nodiscard]] int geometric_feature_count(const FeatureWeights& weights);

/// Φᵀ Φ of a sampled basis, with the small ridge that makes any leading block safe to invert.
[[nodiscard]] MatrixD basis_gram(const MatrixView& basis);

/// (size, points): takes a function on the first points to its least-squares coefficients in the
/// columns of `basis`: (points, size).
[[nodiscard]] Matrix basis_projector(const MatrixView& basis);

}  // namespace morphvq
