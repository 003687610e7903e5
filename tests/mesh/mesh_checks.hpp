#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// Counted from the list of faces, without the library's own connectivity.
struct Topology {
  /// Every vertex has one fan of faces, and no directed edge occurs twice.
  bool oriented_manifold = true;
  Index euler_characteristic = 0;
  Indices boundary_vertices;
};
[[nodiscard]] Topology topology(const TriangleMesh& mesh);

/// Negative if a closed surface faces inward.
[[nodiscard]] double enclosed_volume(const TriangleMesh& mesh);
[[nodiscard]] double smallest_angle_in_degrees(const TriangleMesh& mesh);

/// The largest distance from a vertex of `from` to the surface `to`.
[[nodiscard]] double farthest_vertex(const TriangleMesh& from, const TriangleMesh& to);

[[nodiscard]] TriangleMesh scaled_and_moved(TriangleMesh mesh, const Point& scales,
                                            const Point& offset = Point::Zero());
[[nodiscard]] TriangleMesh reversed(TriangleMesh mesh);
/// The unit sphere above z = −0.01, which is open.
[[nodiscard]] TriangleMesh dome(int subdivisions);
/// The unit cube in 12 faces.
[[nodiscard]] TriangleMesh cube();

}  // namespace morphvq
