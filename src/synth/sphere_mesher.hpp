#pragma once
#include <functional>

#include "morphvq/base/random.hpp"
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// Takes the unit sphere to a closed surface, smoothly and keeping its orientation.
using SphereMap = std::function<Point(const Point&)>;

/// A random, irregular triangulation of the surface with well-shaped triangles of about one size,
/// and exactly `vertex_count` (at least 6) vertices, all on the surface.
[[nodiscard]] TriangleMesh mesh_sphere_map(const SphereMap& surface, int vertex_count,
                                           Random& random);

}  // namespace morphvq
