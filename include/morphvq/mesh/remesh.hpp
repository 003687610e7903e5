#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// Covers the surface of a repaired mesh with near-equilateral triangles of one size. The result
/// has `vertex_count` vertices, or more where the topology cannot do with so few. They lie on the
/// input surface, and those of a boundary on its boundary. No step refers to the axes or the unit,
/// so a moved, scaled or mirrored copy is sampled equally well. Serial and thread-safe.
[[nodiscard]] TriangleMesh remesh(const TriangleMesh& repaired, int vertex_count);

}  // namespace morphvq
