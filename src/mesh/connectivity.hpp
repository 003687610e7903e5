#pragma once
#include <array>
#include <functional>
#include <span>

#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// Halfedge 3 f + k runs from corner k of face f to the next corner, so faces.data()[h] is where h
/// starts. Its twin runs back along the same edge in the neighbouring face.
/// These have no branch, which a walk over a mesh could not predict.
constexpr int next_halfedge(int h) { return h + 1 - 3 * static_cast<int>(h % 3U == 2); }
constexpr int previous_halfedge(int h) { return h - 1 + 3 * static_cast<int>(h % 3U == 0); }
inline constexpr int no_twin = -1;

/// Calls `visit` once for each edge, with all the halfedges on it in either direction, rising.
void for_each_edge(const TriangleMesh& mesh, const std::function<void(std::span<int>)>& visit);

/// For each vertex, the first with the same coordinates, or −1 if they are not finite.
[[nodiscard]] Indices first_occurrences(const Points& vertices);

/// Numbers the vertices as the faces first use them, and returns the old number of each.
Indices drop_unused_vertices(TriangleMesh& mesh);

void append_faces(TriangleMesh& mesh, std::span<const std::array<int, 3>> faces);

}  // namespace morphvq
