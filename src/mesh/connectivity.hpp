#pragma once
#include <array>
#include <functional>
#include <span>

#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// Halfedge 3 f + k runs from corner k of face f to the next corner, so faces.data()[h] is where h
/// starts. Its twin runs back along the same edge in the neighbouring face.
constexpr int next_halfedge(int h) { return h % 3 == 2 ? h - 2 : h + 1; }
constexpr int previous_halfedge(int h) { return h % 3 == 0 ? h + 2 : h - 1; }
inline constexpr int no_twin = -1;

/// Calls `visit` once for each edge, with all the halfedges on it in either direction, rising.
void for_each_edge(const TriangleMesh& mesh, const std::function<void(std::span<int>)>& visit);

/// Numbers the vertices as the faces first use them, and returns the old number of each.
Indices drop_unused_vertices(TriangleMesh& mesh);

void append_faces(TriangleMesh& mesh, std::span<const std::array<int, 3>> faces);

}  // namespace morphvq
