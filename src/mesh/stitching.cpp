#include "stitching.hpp"

#include <algorithm>
#include <tuple>

#include "connectivity.hpp"
#include "morphvq/mesh/geometry.hpp"

namespace morphvq {
namespace {

bool run_same_way(const TriangleMesh& mesh, int h, int g) {
  return mesh.faces.data()[h] == mesh.faces.data()[g];
}

void join_halfedges(Indices& twin, int h, int g) {
  twin[h] = g;
  twin[g] = h;
}

/// Spreads a piece and a winding from one face. Returns the piece's area.
double flood_piece(const TriangleMesh& mesh, int seed, Stitching& stitching) {
  const auto piece = static_cast<int>(stitching.piece_areas.size());
  stitching.piece[seed] = piece;
  Indices reached{seed};
  double area = 0;
  for (std::size_t slot = 0; slot < reached.size(); ++slot) {
    const int face = reached[slot];
    area += area_vector(mesh, face).norm();
    for (int h = 3 * face; h < 3 * face + 3; ++h) {
      const int g = stitching.twin[h];
      if (g == no_twin) continue;
      const bool reversed = stitching.reversed[face] != run_same_way(mesh, h, g);
      if (stitching.piece[g / 3] < 0) {
        stitching.piece[g / 3] = piece;
        stitching.reversed[g / 3] = reversed;
        reached.push_back(g / 3);
      } else if (stitching.reversed[g / 3] != reversed) {
        stitching.twin[h] = stitching.twin[g] = no_twin;
      }
    }
  }
  return area;
}

void find_pieces(const TriangleMesh& mesh, Stitching& stitching) {
  stitching.piece.assign(mesh.faces.rows(), -1);
  stitching.reversed.assign(mesh.faces.rows(), false);
  stitching.piece_areas.clear();
  for (int face = 0; face < mesh.faces.rows(); ++face) {
    if (stitching.piece[face] < 0)
      stitching.piece_areas.push_back(flood_piece(mesh, face, stitching));
  }
}

/// Pairs off the halfedges of one edge, from the largest piece down. Each takes the largest partner
/// that its own piece's winding allows, and among equals the one that carries straight on.
void pair_crowded_edge(const TriangleMesh& mesh, Indices halfedges, Stitching& stitching) {
  const auto piece_area = [&](int h) { return stitching.piece_areas[stitching.piece[h / 3]]; };
  std::ranges::stable_sort(halfedges, {}, piece_area);
  while (halfedges.size() > 1) {
    const int h = halfedges.back();
    halfedges.pop_back();
    const Point normal = area_vector(mesh, h / 3).normalized();
    const auto merit = [&](int g) {
      const bool same_way = run_same_way(mesh, h, g);
      const bool orientable = stitching.piece[h / 3] != stitching.piece[g / 3] ||
                              (stitching.reversed[h / 3] != stitching.reversed[g / 3]) == same_way;
      const double cosine = normal.dot(area_vector(mesh, g / 3).normalized());
      return std::tuple(orientable, piece_area(g), same_way ? -cosine : cosine);
    };
    const auto partner = std::ranges::max_element(halfedges, {}, merit);
    if (!std::get<0>(merit(*partner))) continue;
    join_halfedges(stitching.twin, h, *partner);
    halfedges.erase(partner);
  }
}

/// Gives `vertex` to every corner in the fan of the corner where the halfedge `first` starts.
void claim_fan(const TriangleMesh& mesh, const Indices& twin, int first, int vertex, Faces& faces) {
  const int* origin = mesh.faces.data();
  faces.data()[first] = vertex;
  for (int leaving : {first, previous_halfedge(first)}) {
    for (int h = twin[leaving]; h != no_twin; h = twin[leaving]) {
      const bool starts_here = origin[h] == origin[first];
      int& corner = faces.data()[starts_here ? h : next_halfedge(h)];
      if (corner == vertex) return;
      corner = vertex;
      leaving = starts_here ? previous_halfedge(h) : next_halfedge(h);
    }
  }
}

/// One vertex for each fan of the piece. The faces of other pieces are left as −1.
TriangleMesh separate_fans(const TriangleMesh& mesh, const Stitching& stitching, int piece) {
  Faces faces = Faces::Constant(mesh.faces.rows(), 3, -1);
  Indices source;
  for (int h = 0; h < faces.size(); ++h) {
    if (stitching.piece[h / 3] != piece || faces.data()[h] >= 0) continue;
    claim_fan(mesh, stitching.twin, h, static_cast<int>(source.size()), faces);
    source.push_back(mesh.faces.data()[h]);
  }
  return {mesh.vertices(source, Eigen::all), std::move(faces)};
}

/// Two sheets that touch along one edge may still share both its ends, and a list of faces could
/// not tell their edges apart. Halving all but one of them does, and moves nothing.
void halve_doubled_edges(TriangleMesh& mesh, const Indices& edge_names) {
  Indices midpoint_of(mesh.faces.size(), -1);
  Indices halved;
  for_each_edge(mesh, [&](std::span<int> edge) {
    std::ranges::sort(edge, {}, [&](int h) { return edge_names[h]; });
    for (std::size_t i = 1; i < edge.size(); ++i) {
      if (edge_names[edge[i]] == edge_names[edge[0]]) continue;
      if (edge_names[edge[i]] != edge_names[edge[i - 1]]) halved.push_back(edge[i]);
      midpoint_of[edge[i]] = static_cast<int>(mesh.vertices.rows() + halved.size() - 1);
    }
  });
  Index vertex = mesh.vertices.rows();
  mesh.vertices.conservativeResize(vertex + std::ssize(halved), 3);
  Indices origin(mesh.faces.data(), mesh.faces.data() + mesh.faces.size());
  for (const int h : halved) {
    mesh.vertices.row(vertex++) =
        (mesh.vertices.row(origin[h]) + mesh.vertices.row(origin[next_halfedge(h)])) / 2;
  }
  for (int h = 0; h < std::ssize(origin); ++h) {
    if (midpoint_of[h] < 0) continue;
    const int next = next_halfedge(h);
    origin.insert(origin.end(), {midpoint_of[h], origin[next], origin[previous_halfedge(h)]});
    midpoint_of.insert(midpoint_of.end(), {-1, midpoint_of[next], -1});
    origin[next] = midpoint_of[h];
    midpoint_of[h] = midpoint_of[next] = -1;
  }
  mesh.faces = Faces::Map(origin.data(), std::ssize(origin) / 3, 3);
}

}  // namespace

Stitching stitch(const TriangleMesh& mesh) {
  Stitching stitching;
  stitching.twin.assign(mesh.faces.size(), no_twin);
  std::vector<Indices> crowded;
  for_each_edge(mesh, [&](std::span<int> edge) {
    if (edge.size() == 2) join_halfedges(stitching.twin, edge[0], edge[1]);
    if (edge.size() > 2) crowded.emplace_back(edge.begin(), edge.end());
  });
  find_pieces(mesh, stitching);
  stitching.crowded_edges = static_cast<int>(crowded.size());
  for (const Indices& halfedges : crowded) pair_crowded_edge(mesh, halfedges, stitching);
  if (!crowded.empty()) find_pieces(mesh, stitching);
  return stitching;
}

TriangleMesh extract_piece(const TriangleMesh& mesh, const Stitching& stitching, int piece) {
  TriangleMesh result = separate_fans(mesh, stitching, piece);
  Indices edge_names;
  Index kept = 0;
  double reversed_area = 0;
  for (int face = 0; face < mesh.faces.rows(); ++face) {
    if (stitching.piece[face] != piece) continue;
    auto corners = result.faces.row(kept++);
    corners = result.faces.row(face);
    for (int h = 3 * face; h < 3 * face + 3; ++h) {
      edge_names.push_back(std::max(h, stitching.twin[h]));
    }
    if (stitching.reversed[face]) {
      std::swap(corners[1], corners[2]);
      std::swap(edge_names.end()[-3], edge_names.end()[-1]);
      reversed_area += area_vector(mesh, face).norm();
    }
  }
  result.faces.conservativeResize(kept, 3);
  if (stitching.crowded_edges > 0) halve_doubled_edges(result, edge_names);
  if (2 * reversed_area > stitching.piece_areas[piece])
    result.faces.col(1).swap(result.faces.col(2));
  return result;
}

}  // namespace morphvq
