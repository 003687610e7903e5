#pragma once
#include "stitching.hpp"

namespace morphvq {

struct OuterPiece {
  int piece = 0;
  /// The summed areas of the other pieces, by whether the outer piece encloses them.
  double area_inside = 0;
  double area_outside = 0;
};

/// The piece with the most area, unless another encloses it: spongy bone can have more surface than
/// the shell around it.
[[nodiscard]] OuterPiece outer_piece(const TriangleMesh& mesh, const Stitching& stitching);

}  // namespace morphvq
