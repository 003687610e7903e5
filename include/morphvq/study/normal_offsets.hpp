#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// Measures how far shapes on the triangulation of a mean stand out of it. Only the normal
/// direction counts, since along the surface a vertex moves with the noise of the maps.
class NormalOffsets {
 public:
  explicit NormalOffsets(const TriangleMesh& mean);

  /// (vertices): positive outwards, for a shape that is already superimposed. Least squares spreads
  /// a local change over the whole shape, so the small shift, turn and scaling that fit most of the
  /// surface best, under Cauchy's loss, are taken out first. Thread-safe.
  [[nodiscard]] Vector operator()(const Matrix& vertices) const;

 private:
  Matrix mean_;
  Matrix normals_;
  Matrix motions_;  ///< (7, vertices): the offsets that each shift, turn and scaling would cause.
};

}  // namespace morphvq
