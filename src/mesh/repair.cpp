#include "morphvq/mesh/repair.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "connectivity.hpp"
#include "enclosure.hpp"
#include "holes.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "seams.hpp"

namespace morphvq {
namespace {

using Notes = std::vector<std::string>;

void note_count(Notes& notes, Index count, std::string_view what) {
  if (count > 0) notes.push_back(fmt::format("{}: {}", what, count));
}

void note_area(Notes& notes, PieceTally tally, double whole, std::string_view what) {
  if (tally.count == 0) return;
  const double percent = 100 * tally.area / whole;
  notes.push_back(fmt::format("{}: {} ({}{:.1f}% of the area)", what, tally.count,
                              percent < 0.1 ? "under " : "", std::max(percent, 0.1)));
}

/// Keeps the faces that `keep` accepts, in order. Returns how many went.
Index keep_faces(TriangleMesh& mesh, const auto& keep) {
  const Index before = mesh.faces.rows();
  int* corners = mesh.faces.data();
  Index kept = 0;
  for (Index face = 0; face < before; ++face) {
    if (!keep(face)) continue;
    for (int corner = 0; corner < 3; ++corner)
      corners[3 * kept + corner] = corners[3 * face + corner];
    ++kept;
  }
  mesh.faces.conservativeResize(kept, 3);
  return before - kept;
}

Index drop_collapsed_faces(TriangleMesh& mesh) {
  return keep_faces(mesh, [&](Index face) {
    const int* corner = &mesh.faces(face, 0);
    return corner[0] != corner[1] && corner[1] != corner[2] && corner[2] != corner[0];
  });
}

/// The faces that have three different finite corners once equal vertices are one.
TriangleMesh weld(const TriangleMesh& raw, Notes& notes) {
  const Indices first = first_occurrences(raw.vertices);
  TriangleMesh mesh = raw;
  std::vector<bool> used(first.size());
  for (int& vertex : std::span(mesh.faces.data(), mesh.faces.size())) {
    used[vertex] = true;
    vertex = first[vertex];
  }
  Index unused = 0;
  Index duplicate = 0;
  for (int vertex = 0; vertex < std::ssize(first); ++vertex) {
    if (first[vertex] < 0) continue;
    unused += used[vertex] ? 0 : 1;
    duplicate += used[vertex] && first[vertex] != vertex ? 1 : 0;
  }
  keep_faces(mesh, [&](Index face) { return mesh.faces.row(face).minCoeff() >= 0; });
  note_count(notes, std::ranges::count(first, -1), "non-finite vertices dropped");
  note_count(notes, unused, "unused vertices dropped");
  note_count(notes, duplicate, "duplicate vertices merged");
  note_count(notes, drop_collapsed_faces(mesh), "degenerate faces dropped");
  drop_unused_vertices(mesh);
  return mesh;
}

/// Keeps the first of the faces that have the same corners, in whatever order.
Index drop_repeated_faces(TriangleMesh& mesh) {
  const auto apex = [&](int h) { return mesh.faces.data()[previous_halfedge(h)]; };
  std::vector<bool> repeated(mesh.faces.rows());
  for_each_edge(mesh, [&](std::span<int> edge) {
    std::ranges::sort(edge, {}, [&](int h) { return std::pair(apex(h), h); });
    for (std::size_t i = 1; i < edge.size(); ++i) {
      if (apex(edge[i]) == apex(edge[i - 1])) repeated[edge[i] / 3] = true;
    }
  });
  return keep_faces(mesh, [&](Index face) { return !repeated[face]; });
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

void join_seams(TriangleMesh& mesh, Stitching& stitching, Notes& notes) {
  const auto stitch_again = [&](int changes, std::string_view what) {
    if (changes == 0) return;
    note_count(notes, changes, what);
    drop_collapsed_faces(mesh);
    drop_repeated_faces(mesh);
    check_area(mesh);
    stitching = stitch(mesh);
  };
  stitch_again(weld_seams(mesh, stitching), "vertices merged along seams");
  stitch_again(bridge_seams(mesh, stitching), "cracks bridged");
}

/// What taking one piece as an oriented manifold does to it.
void note_piece(const TriangleMesh& mesh, const Stitching& stitching, int piece, Notes& notes) {
  std::array<Index, 2> by_winding{};
  Index flat = 0;
  for (int face = 0; face < mesh.faces.rows(); ++face) {
    if (stitching.piece[face] != piece) continue;
    ++by_winding[stitching.reversed[face] ? 1 : 0];
    const Point side =
        mesh.vertices.row(mesh.faces(face, 1)) - mesh.vertices.row(mesh.faces(face, 0));
    flat += area_vector(mesh, face).norm() < 1e-7 * side.squaredNorm() ? 1 : 0;
  }
  note_count(notes, flat, "zero-area faces left to remeshing");
  note_count(notes, std::min(by_winding[0], by_winding[1]), "faces rewound like their neighbours");
}

Index doubled_vertices(const TriangleMesh& mesh) {
  Index doubled = 0;
  int vertex = 0;
  for (const int first : first_occurrences(mesh.vertices)) doubled += first != vertex++ ? 1 : 0;
  return doubled;
}

void note_dropped(const OuterPiece& outer, double kept_area, RepairedMesh& repaired) {
  repaired.dropped_share = outer.outside.area / (kept_area + outer.outside.area);
  const double whole = kept_area + outer.outside.area + outer.inside.area;
  note_area(repaired.notes, outer.inside, whole, "inner shells dropped");
  if (!repaired.is_broken()) {
    note_area(repaired.notes, outer.outside, whole, "flaps and loose pieces dropped");
    return;
  }
  repaired.notes.insert(
      repaired.notes.begin(),
      fmt::format("in several large pieces: only the largest of {} is kept, and {:.0f}% of the "
                  "outer surface is dropped. Fuse them into one surface, or delete those that are "
                  "not the bone",
                  outer.outside.count + 1, 100 * repaired.dropped_share));
}

void close_small_holes(double area, RepairedMesh& repaired) {
  const HoleCounts holes = fill_holes(repaired.mesh, area);
  note_area(repaired.notes, {holes.filled, holes.filled_area}, area + holes.filled_area,
            "holes filled");
  repaired.filled_holes = holes.filled;
  repaired.openings = holes.left_open;
  const Index faces = repaired.mesh.faces.rows();
  const Index euler = repaired.mesh.vertices.rows() - (3 * faces + holes.open_edges) / 2 + faces;
  repaired.handles = static_cast<int>(2 - holes.left_open - euler) / 2;
}

/// Everything here is in double precision, but the file may not have been.
void note_distance(const Point& point, double area, Notes& notes) {
  const double sizes = point.norm() / std::sqrt(area);
  if (sizes < 1000) return;
  notes.push_back(fmt::format("centred from {:.3g} times its size away from the origin", sizes));
}

}  // namespace

RepairedMesh repair(const TriangleMesh& raw) {
  check_corners(raw);
  RepairedMesh repaired;
  Notes& notes = repaired.notes;
  TriangleMesh mesh = weld(raw, notes);
  note_count(notes, drop_repeated_faces(mesh), "repeated faces dropped");
  check_area(mesh);

  Stitching stitching = stitch(mesh);
  repaired.pieces = static_cast<int>(stitching.piece_areas.size());
  join_seams(mesh, stitching, notes);
  note_count(notes, stitching.crowded_edges, "non-manifold edges separated");
  const OuterPiece outer = outer_piece(mesh, stitching);
  const double area = stitching.piece_areas[outer.piece];
  repaired.mesh = extract_piece(mesh, stitching, outer.piece);
  note_count(notes, doubled_vertices(repaired.mesh), "non-manifold vertices split");
  note_piece(mesh, stitching, outer.piece, notes);
  note_dropped(outer, area, repaired);
  close_small_holes(area, repaired);

  const Point apex = boundary_centre(mesh, stitching, outer.piece);
  if (is_inside_out(repaired.mesh, apex, area)) {
    repaired.mesh.faces.col(1).swap(repaired.mesh.faces.col(2));
    notes.emplace_back("faces turned outward");
  }
  note_distance(apex, area, notes);
  return repaired;
}

}  // namespace morphvq
