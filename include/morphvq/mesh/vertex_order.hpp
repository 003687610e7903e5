#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// The same faces in the same order, over vertices renumbered so that the first of them, however
/// many, are an even sample of the surface.
[[nodiscard]] TriangleMesh in_farthest_point_order(const TriangleMesh& mesh);

}  // namespace morphvq
