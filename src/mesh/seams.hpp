#pragma once
#include "stitching.hpp"

// Both functions join rims that face each other, and never those of two layers of one sheet. They
// outdate the stitching, and may leave faces that repeat a corner or another face.
namespace morphvq {

/// Merges rim vertices that are far closer to each other than to their neighbours, as rounding
/// leaves the copies of a vertex along a cut. Returns how many went.
int weld_seams(TriangleMesh& mesh, const Stitching& stitching);

/// Where rims of large pieces run side by side, within four edges or 2% of √area, lays a
/// strip of faces between them. Returns how many strips it laid.
int bridge_seams(TriangleMesh& mesh, const Stitching& stitching);

}  // namespace morphvq
