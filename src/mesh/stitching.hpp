#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// How a heap of faces joins into orientable pieces. Halfedges are as in connectivity.hpp, except
/// that twins may run the same way until the faces are turned.
struct Stitching {
  /// (halfedges), or no_twin.
  Indices twin;
  /// (faces): the piece of each, and whether it is wound against the first face of that piece.
  Indices piece;
  std::vector<bool> reversed;
  /// (pieces).
  std::vector<double> piece_areas;
  /// Edges with more than two faces.
  int crowded_edges = 0;
};

/// Joins faces through their edges. Where more than two meet, the largest sheets are joined first,
/// which leaves out fins and inner walls. One-sided surfaces are cut. No face may be repeated.
[[nodiscard]] Stitching stitch(const TriangleMesh& mesh);

/// One piece as an oriented manifold, wound like most of its area. Each fan of faces at a pinched
/// vertex gets a copy of it.
[[nodiscard]] TriangleMesh extract_piece(const TriangleMesh& mesh, const Stitching& stitching,
                                         int piece);

}  // namespace morphvq
