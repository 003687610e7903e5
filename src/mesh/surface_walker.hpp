#pragma once
#include "halfedge_mesh.hpp"

namespace morphvq {

/// A point of a surface, and a halfedge of its face: on a boundary, the one that it lies on.
struct Foothold {
  Point point;
  int halfedge = 0;
};

/// Projects onto a surface by walking downhill from a known place. Unlike a search of the whole
/// surface, this cannot jump to the far side of a thin sheet or across a narrow gap.
class SurfaceWalker {
 public:
  /// Of an oriented manifold.
  explicit SurfaceWalker(const TriangleMesh& mesh);

  [[nodiscard]] const HalfedgeMesh& surface() const { return surface_; }

  [[nodiscard]] Foothold across_faces(int start, const Point& goal);
  /// Stays on the boundary loop of the halfedge `start`.
  [[nodiscard]] Foothold along_boundary(int start, const Point& goal) const;

 private:
  HalfedgeMesh surface_;
  /// For each face, the number of the last walk that saw it.
  Indices last_walk_;
  int walk_ = 0;
  Indices pending_;
};

}  // namespace morphvq
