#pragma once
#include "stitching.hpp"

namespace morphvq {

struct PieceTally {
  int count = 0;
  double area = 0;
};

struct OuterPiece {
  int piece = 0;
  /// The other pieces, by whether the outer piece encloses them.
  PieceTally inside{};
  PieceTally outside{};
};

/// The piece with the most area, unless another encloses it: spongy bone can have more surface than
/// the shell around it.
[[nodiscard]] OuterPiece outer_piece(const TriangleMesh& mesh, const Stitching& stitching);

}  // namespace morphvq
