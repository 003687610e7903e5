#pragma once
#include <string>
#include <vector>

#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

struct RepairedMesh {
  /// One piece: an oriented manifold that faces outward, in the frame and units of the input.
  TriangleMesh mesh;
  /// One phrase for each kind of change that a user may want to know of.
  std::vector<std::string> notes;
  /// The share of the outside area that lay in other pieces, from 0 to 1. Shells enclosed by the
  /// kept piece do not count.
  double dropped_share = 0;

  int pieces = 1;  ///< Of the input, once equal vertices are one.
  int filled_holes = 0;
  int openings = 0;  ///< Rims too large to fill.
  int handles = 0;   ///< The genus of the kept piece.

  /// Too much was dropped for the rest to stand for the bone. The first note says so.
  [[nodiscard]] bool is_broken() const { return dropped_share > 0.1; }
};

/// Welds coincident vertices, drops what is unusable, joins seams, keeps the outer piece, fills its
/// small holes and orients it. No vertex moves, and wide openings stay open. A face whose corners
/// lie in a line stays if it is joined to the rest, since it seals a seam. Throws InputError,
/// without a file name, when no surface remains.
[[nodiscard]] RepairedMesh repair(const TriangleMesh& raw);

}  // namespace morphvq
