#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

struct HoleCounts {
  int filled = 0;
  double filled_area = 0;
  int left_open = 0;
  int open_edges = 0;
};

/// Closes each rim of an oriented manifold that a patch of under a twentieth of its `area` can
/// span. Patches bulge as the surface around them suggests. No vertex moves, and no handle changes.
HoleCounts fill_holes(TriangleMesh& manifold, double area);

}  // namespace morphvq
