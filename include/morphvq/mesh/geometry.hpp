#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// The face's normal, with its area for length.
[[nodiscard]] Point area_vector(const TriangleMesh& mesh, Index face);

/// (faces).
[[nodiscard]] VectorD face_areas(const TriangleMesh& mesh);
[[nodiscard]] double surface_area(const TriangleMesh& mesh);

/// The mean of the surface, weighted by area, so that it does not depend on the triangulation.
[[nodiscard]] Point surface_centroid(const TriangleMesh& mesh);

/// (vertices, 3): the sum of the area vectors of each vertex's faces, at unit length. Zero for a
/// vertex that has no face.
[[nodiscard]] Points vertex_normals(const TriangleMesh& mesh);

[[nodiscard]] Point position(const TriangleMesh& mesh, const SurfacePoint& point);

}  // namespace morphvq
