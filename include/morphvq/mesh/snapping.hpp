#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// The nearest point of the surface to each of `points`, as a SurfaceLocator finds it. For a few
/// thousand points that are spread over the surface and lie close to it, one pass over the faces is
/// enough, which is many times quicker than building a locator's tree.
[[nodiscard]] Points snap_to_surface(const TriangleMesh& mesh, const Points& points);

}  // namespace morphvq
