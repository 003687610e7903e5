#include "morphvq/mesh/remesh.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>
#include <stdexcept>

#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/spatial_order.hpp"
#include "surface_editor.hpp"

namespace morphvq {
namespace {

constexpr int remeshing_rounds = 6;
/// Edges outside this range, in target lengths, are split or collapsed.
constexpr double longest_edge = 1.4;
constexpr double shortest_edge = 0.7;
/// An edge that holds a crease or a corner counts as up to this many times its length: at first,
/// and once slivers are being mended.
constexpr double crease_protection = 8;
constexpr double mending_protection = 2.5;
/// The worst triangle that a collapse or a restored peak may make, if there is any choice.
constexpr double forced_quality = 0.25;
/// In target lengths. Below this, moving a vertex to a peak costs more evenness than it is worth.
constexpr double tolerated_erosion = 0.17;

struct RankedEdge {
  double rank;
  int halfedge;

  bool operator<(const RankedEdge& other) const {
    return rank < other.rank || (rank == other.rank && halfedge < other.halfedge);
  }
};

/// Splits edges longer than `limit`, longest first, while there are under `most` vertices. Returns
/// whether it split any.
bool split_longest(SurfaceEditor& editor, double limit, int most) {
  const HalfedgeMesh& mesh = editor.mesh();
  if (mesh.vertex_count() >= most) return false;
  const auto rank = [&](int h) { return -mesh.edge_vector(h).squaredNorm(); };
  std::vector<RankedEdge> edges;
  for (int h = 0; h < mesh.halfedge_slots(); ++h) {
    if (mesh.names_edge(h) && rank(h) < -limit * limit) edges.push_back({rank(h), h});
  }
  std::sort(edges.begin(), edges.end());
  const int before = mesh.vertex_count();
  for (const auto& [queued_rank, h] : edges) {
    if (mesh.vertex_count() == most) break;
    // A split nearby may have given this halfedge to another edge. That waits for the next pass.
    if (rank(h) == queued_rank) editor.split(h);
  }
  return mesh.vertex_count() > before;
}

/// The squared length of h, raised where its start would be dragged across a crease.
double collapse_cost(const HalfedgeMesh& mesh, int h, const Eigen::Matrix3f& S, double protection) {
  const Point step = mesh.edge_vector(h);
  const Eigen::RowVector3f direction = step.normalized().cast<float>();
  const double resistance = direction.dot(direction * S);
  const double stretch = 1 + (protection - 1) * resistance / (resistance + 10);
  return step.squaredNorm() * stretch * stretch;
}

/// Cheapest first by a few bands of cost, and within each as they were, which is as they lie in
/// memory.
std::vector<RankedEdge> in_bands(const std::vector<RankedEdge>& edges, double highest_rank) {
  constexpr int bands = 8;
  const auto band = [&](const RankedEdge& edge) {
    return std::min(bands - 1, static_cast<int>(bands * edge.rank / highest_rank));
  };
  std::array<std::size_t, bands + 1> next{};
  for (const RankedEdge& edge : edges) ++next[band(edge) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<RankedEdge> banded(edges.size());
  for (const RankedEdge& edge : edges) banded[next[band(edge)]++] = edge;
  return banded;
}

/// Halfedges whose collapse costs less than limit², cheapest first; only roughly so while most of
/// a large mesh has yet to go on the way to `fewest` vertices.
std::vector<RankedEdge> collapse_candidates(const SurfaceEditor& editor, double limit, int fewest) {
  const HalfedgeMesh& mesh = editor.mesh();
  const bool is_far_too_dense = mesh.vertex_count() > std::max(most_vertices_in_cache, 4 * fewest);
  const std::vector<Eigen::Matrix3f> S = editor.stiffness();
  const double protection = editor.is_mending() ? mending_protection : crease_protection;
  std::vector<RankedEdge> candidates;
  for (int h = 0; h < mesh.halfedge_slots(); ++h) {
    if (!mesh.names_edge(h) || mesh.edge_vector(h).squaredNorm() >= limit * limit) continue;
    for (const int side : {h, mesh.twin(h)}) {
      const double cost = collapse_cost(mesh, side, S[mesh.from(side)], protection);
      if (cost < limit * limit) candidates.push_back({cost, side});
    }
  }
  if (is_far_too_dense) return in_bands(candidates, limit * limit);
  std::sort(candidates.begin(), candidates.end());
  return candidates;
}

/// Collapses edges shorter than `limit`, cheapest first, while there are over `fewest` vertices.
/// Each vertex takes part once at most.
void collapse_shortest(SurfaceEditor& editor, double limit, int fewest, double least_quality) {
  const HalfedgeMesh& mesh = editor.mesh();
  std::vector<bool> merged(mesh.vertex_slots());
  for (const auto& [cost, h] : collapse_candidates(editor, limit, fewest)) {
    if (mesh.vertex_count() <= fewest) break;
    const int kept = mesh.to(h);
    if (merged[mesh.from(h)] || merged[kept]) continue;
    merged[kept] = editor.collapse(h, least_quality);
  }
}

void flip_edges(SurfaceEditor& editor, bool (SurfaceEditor::*flip)(int)) {
  for (int h = 0; h < editor.mesh().halfedge_slots(); ++h) {
    if (editor.mesh().names_edge(h)) (editor.*flip)(h);
  }
}

/// Halves a dense mesh again and again, in steps small enough for its creases to be seen.
void coarsen(SurfaceEditor& editor, double edge_length, int vertex_count) {
  while (editor.mesh().vertex_count() > 3 * vertex_count / 2) {
    const int before = editor.mesh().vertex_count();
    const double mean_length = edge_length * std::sqrt(1.0 * vertex_count / before);
    collapse_shortest(editor, 1.2 * mean_length, vertex_count, forced_quality);
    editor.compact();
    flip_edges(editor, &SurfaceEditor::flip_for_shape);
    if (editor.mesh().vertex_count() > 0.95 * before) return;
  }
}

/// Splits a coarse mesh until no edge is far too long. Its vertices and creases all stay.
void refine(SurfaceEditor& editor, double edge_length, int vertex_count) {
  while (split_longest(editor, 2 * edge_length, 4 * vertex_count)) {
    flip_edges(editor, &SurfaceEditor::flip_for_shape);
  }
}

/// Splits the longest edges or collapses the shortest, widening the choice until it is enough.
void reach_count(SurfaceEditor& editor, double edge_length, int vertex_count) {
  for (double limit = longest_edge; limit > 0.1;) {
    if (!split_longest(editor, limit * edge_length, vertex_count)) limit *= 0.9;
  }
  const auto excess = [&] { return editor.mesh().vertex_count() - vertex_count; };
  for (const double least_quality : {forced_quality, forced_quality / 10}) {
    for (double limit = shortest_edge; excess() > 0 && limit < 5 * crease_protection;) {
      const int before = excess();
      collapse_shortest(editor, limit * edge_length, vertex_count, least_quality);
      if (excess() > 0.75 * before) limit *= 1.15;
    }
  }
}

void relax_vertices(SurfaceEditor& editor, const std::set<int>& pinned = {}) {
  const std::vector<Eigen::Matrix3f> S = editor.stiffness();
  for (int vertex = 0; vertex < editor.mesh().vertex_slots(); ++vertex) {
    if (editor.mesh().is_real_vertex(vertex) && !pinned.contains(vertex))
      editor.relax(vertex, S[vertex]);
  }
}

std::vector<Foothold> inner_footholds(const SurfaceEditor& editor) {
  std::vector<Foothold> footholds;
  for (int vertex = 0; vertex < editor.mesh().vertex_slots(); ++vertex) {
    if (editor.mesh().is_real_vertex(vertex) && !editor.mesh().is_boundary_vertex(vertex)) {
      footholds.push_back(editor.foothold(vertex));
    }
  }
  return footholds;
}

/// Where the mesh has drawn away from a witness, moves the nearest inner vertex back onto it, worst
/// first. Returns the vertices that it moved.
std::set<int> restore_peaks(SurfaceEditor& editor, const std::vector<Foothold>& witnesses,
                            double edge_length) {
  struct Loss {
    double distance;
    const Foothold* witness;
    int vertex;
  };
  const TriangleMesh mesh = editor.mesh().triangles();
  const SurfaceLocator locator(mesh);
  std::vector<Loss> losses;
  for (const Foothold& witness : witnesses) {
    const SurfacePoint nearest =
        locator.close_enough(witness.point, tolerated_erosion * edge_length);
    const double distance = (position(mesh, nearest) - witness.point).norm();
    if (distance < tolerated_erosion * edge_length) continue;
    int corner = 0;
    nearest.weights.maxCoeff(&corner);
    losses.push_back({distance, &witness, mesh.faces(nearest.face, corner)});
  }
  std::ranges::stable_sort(losses, std::greater(), &Loss::distance);
  std::set<int> moved;
  for (const auto& [distance, witness, vertex] : losses) {
    if (editor.mesh().is_boundary_vertex(vertex) || moved.contains(vertex)) continue;
    if (editor.move(vertex, *witness, forced_quality)) moved.insert(vertex);
  }
  return moved;
}

TriangleMesh in_order_for_editing(const TriangleMesh& mesh) {
  if (mesh.vertices.rows() <= most_vertices_in_cache) return mesh;
  TriangleMesh ordered{mesh.vertices, mesh.faces(faces_in_spatial_order(mesh), Eigen::all)};
  drop_unused_vertices(ordered);
  return ordered;
}

}  // namespace

TriangleMesh remesh(const TriangleMesh& repaired, int vertex_count) {
  if (vertex_count < 3) throw std::invalid_argument("a mesh needs at least three vertices");
  // Each vertex of a mesh of equilateral triangles has two of them to itself.
  const double edge_length =
      std::sqrt(2 * surface_area(repaired) / (std::numbers::sqrt3 * vertex_count));
  SurfaceEditor editor(in_order_for_editing(repaired), edge_length);
  coarsen(editor, edge_length, vertex_count);
  refine(editor, edge_length, vertex_count);
  const std::vector<Foothold> witnesses = inner_footholds(editor);

  for (int round = 0; round < remeshing_rounds; ++round) {
    if (round == remeshing_rounds / 2) editor.begin_mending();
    collapse_shortest(editor, shortest_edge * edge_length, vertex_count / 2, forced_quality);
    split_longest(editor, longest_edge * edge_length, 2 * vertex_count);
    reach_count(editor, edge_length, vertex_count);
    flip_edges(editor, &SurfaceEditor::flip_for_shape);
    // These skew their triangles, which takes a round or two to smooth out.
    if (round + 2 < remeshing_rounds) flip_edges(editor, &SurfaceEditor::flip_for_valence);
    relax_vertices(editor);
    relax_vertices(editor);
  }

  const std::set<int> peaks = restore_peaks(editor, witnesses, edge_length);
  flip_edges(editor, &SurfaceEditor::flip_for_shape);
  relax_vertices(editor, peaks);
  flip_edges(editor, &SurfaceEditor::flip_for_shape);
  TriangleMesh result = editor.mesh().triangles();
  drop_unused_vertices(result);
  return result;
}

}  // namespace morphvq
