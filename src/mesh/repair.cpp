#include "morphvq/mesh/repair.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "connectivity.hpp"
#include "enclosure.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/mesh/geometry.hpp"

namespace morphvq {
namespace {

using Notes = std::vector<std::string>;

void note_count(Notes& notes, Index count, std::string_view what) {
  if (count > 0) notes.push_back(fmt::format("{}: {}", what, count));
}

std::uint64_t hash_point(const Point& point) {
  std::uint64_t hash = 0;
  for (const double coordinate : point) {
    // Adding zero turns −0 into 0, which it equals.
    hash = (std::rotl(hash, 29) ^ std::bit_cast<std::uint64_t>(coordinate + 0.0));
    hash = (hash ^ (hash >> 32U)) * 0x9e3779b97f4a7c15ULL;
  }
  return hash >> 32U;
}

/// For each vertex, the first with the same coordinates, or −1 if they are not finite.
Indices first_occurrences(const Points& vertices) {
  Indices table(std::bit_ceil(2 * static_cast<std::size_t>(vertices.rows())), -1);
  const std::size_t mask = table.size() - 1;
  Indices first(vertices.rows(), -1);
  for (int vertex = 0; vertex < vertices.rows(); ++vertex) {
    const Point point = vertices.row(vertex);
    if (!point.allFinite()) continue;
    std::size_t slot = hash_point(point) & mask;
    while (table[slot] >= 0 && vertices.row(table[slot]) != point) slot = (slot + 1) & mask;
    if (table[slot] < 0) table[slot] = vertex;
    first[vertex] = table[slot];
  }
  return first;
}

/// The faces that have three different finite corners once equal vertices are one.
TriangleMesh weld(const TriangleMesh& raw, Notes& notes) {
  const Indices first = first_occurrences(raw.vertices);
  TriangleMesh mesh{raw.vertices, Faces(raw.faces.rows(), 3)};
  Index kept = 0;
  Index degenerate = 0;
  for (const auto face : raw.faces.rowwise()) {
    const int a = first[face[0]];
    const int b = first[face[1]];
    const int c = first[face[2]];
    if (std::min({a, b, c}) < 0) continue;
    if (a == b || b == c || c == a) {
      ++degenerate;
    } else {
      mesh.faces.row(kept++) << a, b, c;
    }
  }
  mesh.faces.conservativeResize(kept, 3);
  drop_unused_vertices(mesh);
  note_count(notes, std::ranges::count(first, -1), "non-finite vertices dropped");
  note_count(notes, degenerate, "degenerate faces dropped");
  return mesh;
}

/// Keeps the first of the faces that have the same corners, in whatever order.
void drop_repeated_faces(TriangleMesh& mesh, Notes& notes) {
  const auto apex = [&](int h) { return mesh.faces.data()[previous_halfedge(h)]; };
  std::vector<bool> repeated(mesh.faces.rows());
  for_each_edge(mesh, [&](std::span<int> edge) {
    std::ranges::sort(edge, {}, [&](int h) { return std::pair(apex(h), h); });
    for (std::size_t i = 1; i < edge.size(); ++i) {
      if (apex(edge[i]) == apex(edge[i - 1])) repeated[edge[i] / 3] = true;
    }
  });
  Index kept = 0;
  for (Index face = 0; face < mesh.faces.rows(); ++face) {
    if (!repeated[face]) mesh.faces.row(kept++) = mesh.faces.row(face);
  }
  note_count(notes, mesh.faces.rows() - kept, "repeated faces dropped");
  mesh.faces.conservativeResize(kept, 3);
}

/// The middle of the piece's boundary, by length; any of its vertices if it is closed.
Point boundary_centre(const TriangleMesh& mesh, const Stitching& stitching, int piece) {
  const int* origin = mesh.faces.data();
  Point sum = Point::Zero();
  double length = 0;
  int last_vertex = 0;
  for (int h = 0; h < mesh.faces.size(); ++h) {
    if (stitching.piece[h / 3] != piece) continue;
    last_vertex = origin[h];
    if (stitching.twin[h] != no_twin) continue;
    const Point from = mesh.vertices.row(origin[h]);
    const Point to = mesh.vertices.row(origin[next_halfedge(h)]);
    sum += (to - from).norm() * (from + to) / 2;
    length += (to - from).norm();
  }
  return length > 0 ? Point(sum / length) : Point(mesh.vertices.row(last_vertex));
}

/// Whether the surface, closed by a cone from `apex` to its boundary, has a negative volume. A
/// nearly flat one has no inside, and is believed as it is.
bool is_inside_out(const TriangleMesh& mesh, const Point& apex, double area) {
  double volume = 0;
  for (Index face = 0; face < mesh.faces.rows(); ++face) {
    volume += area_vector(mesh, face).dot(mesh.vertices.row(mesh.faces(face, 0)) - apex) / 3;
  }
  return volume < -1e-6 * area * std::sqrt(area);
}

void check_corners(const TriangleMesh& raw) {
  if (raw.faces.size() == 0) {
    throw InputError("it has no faces. Export a triangle surface, not a point cloud.");
  }
  if (raw.faces.minCoeff() < 0 || raw.faces.maxCoeff() >= raw.vertices.rows()) {
    throw InputError("a face refers to a vertex that does not exist. Export the mesh again.");
  }
}

/// Rounding gives a little area even to faces whose corners lie in a line.
void check_area(const TriangleMesh& mesh) {
  double squared_sides = 0;
  for (const auto face : mesh.faces.rowwise()) {
    squared_sides += (mesh.vertices.row(face[1]) - mesh.vertices.row(face[0])).squaredNorm();
  }
  const double area = surface_area(mesh);
  if (!std::isnormal(area) || area < 1e-6 * squared_sides) {
    throw InputError(
        "no usable surface remains: its faces have no area, or some coordinates are not finite or "
        "far out of range. Export the mesh again.");
  }
}

}  // namespace

RepairedMesh repair(const TriangleMesh& raw) {
  check_corners(raw);
  RepairedMesh repaired;
  Notes& notes = repaired.notes;
  TriangleMesh mesh = weld(raw, notes);
  drop_repeated_faces(mesh, notes);
  check_area(mesh);

  const Stitching stitching = stitch(mesh);
  note_count(notes, stitching.crowded_edges, "non-manifold edges separated");
  const OuterPiece outer = outer_piece(mesh, stitching);
  const double area = stitching.piece_areas[outer.piece];
  repaired.mesh = extract_piece(mesh, stitching, outer.piece);
  repaired.dropped_share = outer.area_outside / (area + outer.area_outside);
  if (stitching.piece_areas.size() > 1) {
    const double total = area + outer.area_outside + outer.area_inside;
    notes.push_back(fmt::format(
        "kept 1 of {} pieces: {:.1f}% of the area dropped inside it and {:.1f}% outside",
        stitching.piece_areas.size(), 100 * outer.area_inside / total,
        100 * outer.area_outside / total));
  }
  if (is_inside_out(repaired.mesh, boundary_centre(mesh, stitching, outer.piece), area)) {
    repaired.mesh.faces.col(1).swap(repaired.mesh.faces.col(2));
    notes.emplace_back("faces turned outward");
  }
  return repaired;
}

}  // namespace morphvq
