#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// The same faces in the same order, over vertices in the order in which `file_vertices` first has
/// their coordinates; any that it lacks come last. Repair renumbers vertices, and this gives a mesh
/// that needed none its file's numbers back.
[[nodiscard]] TriangleMesh in_file_order(const TriangleMesh& repaired, const Points& file_vertices);

}  // namespace morphvq
