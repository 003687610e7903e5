#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// Work on a larger mesh waits on memory, unless neighbours on the surface are stored together.
inline constexpr int most_vertices_in_cache = 100'000;

/// The place of each point along a Z-shaped curve through a cube of 1,024 cells a side.
[[nodiscard]] Indices morton_codes(const Points& points);

/// The faces, roughly along that curve.
[[nodiscard]] Indices faces_in_spatial_order(const TriangleMesh& mesh);

}  // namespace morphvq
