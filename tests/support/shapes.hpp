#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// The unit sphere, with 10 · 4^subdivisions + 2 vertices.
[[nodiscard]] TriangleMesh icosphere(int subdivisions);

/// The unit square of the plane z = 0, facing +z. Vertex (cells + 1) j + i is at (i, j) / cells.
[[nodiscard]] TriangleMesh flat_grid(int cells);

/// A tube of radius `tube_radius` round the unit circle of the plane z = 0, with cells² vertices.
[[nodiscard]] TriangleMesh torus(double tube_radius, int cells);

/// Both meshes in one, the first's vertices and faces first.
[[nodiscard]] TriangleMesh joined(const TriangleMesh& first, const TriangleMesh& second);

}  // namespace morphvq
