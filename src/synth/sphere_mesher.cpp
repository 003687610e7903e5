#include "sphere_mesher.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "morphvq/mesh/spatial_order.hpp"

namespace morphvq {
namespace {

/// Grows an octahedron by splitting edges that are long on the surface. Every triangle stays the
/// right way up on the sphere, so the mesh cannot tangle or change its genus.
///
/// Half-edge h belongs to face h / 3, and runs from origin_[h] to origin_[next(h)].
class SphereMesher {
 public:
  SphereMesher(const SphereMap& surface, Random& random) : surface_(surface), random_(random) {
    for (const double sign : {1.0, -1.0}) {
      for (int axis = 0; axis < 3; ++axis) add_vertex(sign * Point::Unit(axis));
    }
    origin_ = {0, 1, 2, 1, 3, 2, 3, 4, 2, 4, 0, 2, 1, 0, 5, 3, 1, 5, 4, 3, 5, 0, 4, 5};
    twin_.resize(origin_.size());
    is_settled_.resize(origin_.size());
    for (int h = 0; h < half_edge_count(); ++h) {
      for (int g = 0; g < h; ++g) {
        if (origin_[g] == origin_[next(h)] && origin_[h] == origin_[next(g)]) join(g, h);
      }
    }
  }

  [[nodiscard]] int vertex_count() const { return static_cast<int>(on_sphere_.size()); }

  /// Splits up to `count` of the longest edges, at most one in a face. The ranking is noisy.
  void split_long_edges(int count) {
    std::vector<std::pair<double, int>> ranked;
    for (int h = 0; h < half_edge_count(); ++h) {
      if (h > twin_[h]) continue;
      const double length = (position(h) - position(next(h))).norm();
      ranked.emplace_back(-length * random_.uniform(0.85, 1.15), h);
    }
    std::nth_element(ranked.begin(), ranked.begin() + count, ranked.end());
    std::sort(ranked.begin(), ranked.begin() + count);
    std::vector<bool> is_split(origin_.size());
    for (int i = 0; i < count; ++i) {
      const int h = ranked[i].second;
      if (is_split[h / 3] || is_split[twin_[h] / 3]) continue;
      is_split[h / 3] = is_split[twin_[h] / 3] = true;
      split(h);
    }
  }

  /// Makes neighbours on the surface neighbours in memory, as in a scanner's meshes.
  void renumber() {
    const Indices faces = faces_in_spatial_order(mesh());
    Indices new_half_edge(origin_.size());
    for (int h = 0; h < half_edge_count(); ++h) new_half_edge[3 * faces[h / 3] + h % 3] = h;
    Indices new_vertex(on_sphere_.size(), -1);
    const std::vector<Point> on_sphere = std::exchange(on_sphere_, {});
    const std::vector<Point> on_surface = std::exchange(on_surface_, {});
    const Indices origin = origin_;
    const Indices twin = twin_;
    const std::vector<bool> is_settled = is_settled_;
    for (int h = 0; h < half_edge_count(); ++h) {
      const int old = 3 * faces[h / 3] + h % 3;
      int& vertex = new_vertex[origin[old]];
      if (vertex < 0) {
        vertex = vertex_count();
        on_sphere_.push_back(on_sphere[origin[old]]);
        on_surface_.push_back(on_surface[origin[old]]);
      }
      origin_[h] = vertex;
      twin_[h] = new_half_edge[twin[old]];
      is_settled_[h] = is_settled[old];
    }
  }

  /// Towards the Delaunay triangulation of the surface.
  [[gnu::flatten]] void flip_edges() {
    for (int h = 0; h < half_edge_count(); ++h) {
      const int g = twin_[h];
      if (h > g || (is_settled_[h] && is_settled_[g])) continue;
      is_settled_[h] = is_settled_[g] = true;
      if (should_flip(h)) flip(h);
    }
  }

  /// Moves each vertex halfway to the middle of its neighbours.
  void relax() {
    std::vector<int> outgoing(on_sphere_.size());
    for (int h = 0; h < half_edge_count(); ++h) outgoing[origin_[h]] = h;
    for (int vertex = 0; vertex < vertex_count(); ++vertex) {
      Point sum = Point::Zero();
      for_each_outgoing(outgoing[vertex], [&](int h) { sum += direction(next(h)); });
      const Point moved = (on_sphere_[vertex] + sum.normalized()).normalized();
      bool stays_upright = true;
      for_each_outgoing(outgoing[vertex], [&](int h) {
        stays_upright &= quality(moved, direction(next(h)), direction(previous(h))) > sliver;
      });
      if (!stays_upright) continue;
      on_sphere_[vertex] = moved;
      on_surface_[vertex] = surface_(moved);
    }
    is_settled_.assign(origin_.size(), false);
  }

  [[nodiscard]] TriangleMesh mesh() const {
    return {Points::Map(on_surface_.front().data(), vertex_count(), 3),
            Faces::Map(origin_.data(), half_edge_count() / 3, 3)};
  }

 private:
  static constexpr double sliver = 0.08;

  static int next(int h) { return h % 3 == 2 ? h - 2 : h + 1; }
  static int previous(int h) { return next(next(h)); }
  /// Of a small triangle on the sphere: 0.29 if equilateral, 0 if flat, negative if upside down.
  static double quality(const Point& a, const Point& b, const Point& c) {
    const Point ab = b - a;
    const Point ac = c - a;
    return ab.cross(ac).dot(a) / (ab.squaredNorm() + ac.squaredNorm() + (c - b).squaredNorm());
  }

  [[nodiscard]] int half_edge_count() const { return static_cast<int>(origin_.size()); }
  [[nodiscard]] const Point& direction(int h) const { return on_sphere_[origin_[h]]; }
  [[nodiscard]] const Point& position(int h) const { return on_surface_[origin_[h]]; }

  template <class Visit>
  void for_each_outgoing(int first, const Visit& visit) const {
    int h = first;
    do {
      visit(h);
      h = twin_[previous(h)];
    } while (h != first);
  }

  int add_vertex(const Point& on_sphere) {
    on_sphere_.push_back(on_sphere);
    on_surface_.push_back(surface_(on_sphere));
    return vertex_count() - 1;
  }

  void join(int h, int g) {
    twin_[h] = g;
    twin_[g] = h;
  }

  void unsettle_face(int h) {
    for (const int side : {h, next(h), previous(h)}) is_settled_[side] = false;
  }

  /// Ends h at `middle`, and returns the new face's half-edge that runs on from there.
  int split_face(int h, int middle) {
    const int onward = half_edge_count();
    unsettle_face(h);
    origin_.insert(origin_.end(), {middle, origin_[next(h)], origin_[previous(h)]});
    twin_.resize(origin_.size());
    is_settled_.resize(origin_.size());
    origin_[next(h)] = middle;
    join(onward + 1, twin_[next(h)]);
    join(onward + 2, next(h));
    return onward;
  }

  void split(int h) {
    const int g = twin_[h];
    const double share = random_.uniform(0.4, 0.6);
    const int middle = add_vertex((share * direction(h) + (1 - share) * direction(g)).normalized());
    join(split_face(h, middle), g);
    join(split_face(g, middle), h);
  }

  /// Of the angle that faces h.
  [[nodiscard]] double cotangent(int h) const {
    const Point u = position(h) - position(previous(h));
    const Point v = position(next(h)) - position(previous(h));
    return u.dot(v) / u.cross(v).norm();
  }

  /// Slivers on the sphere go first: left there, they grow into folds of the mesh.
  [[nodiscard]] bool should_flip(int h) const {
    const int g = twin_[h];
    const Point& a = direction(h);
    const Point& b = direction(g);
    const Point& c = direction(previous(h));
    const Point& d = direction(previous(g));
    const double before = std::min(quality(a, b, c), quality(b, a, d));
    if (before > sliver && cotangent(h) + cotangent(g) >= 0) return false;
    return std::min(quality(a, d, c), quality(b, c, d)) > std::min(before, sliver);
  }

  void flip(int h) {
    const int g = twin_[h];
    unsettle_face(h);
    unsettle_face(g);
    const int beyond_h = twin_[next(h)];
    const int beyond_g = twin_[next(g)];
    origin_[next(h)] = origin_[previous(g)];
    origin_[next(g)] = origin_[previous(h)];
    join(h, beyond_g);
    join(g, beyond_h);
    join(next(h), next(g));
  }

  const SphereMap& surface_;
  Random& random_;
  std::vector<Point> on_sphere_;
  std::vector<Point> on_surface_;
  std::vector<int> origin_;
  std::vector<int> twin_;
  std::vector<bool> is_settled_;  ///< Its face is as it was when its edge was left unflipped.
};

}  // namespace

TriangleMesh mesh_sphere_map(const SphereMap& surface, int vertex_count, Random& random) {
  SphereMesher mesher(surface, random);
  while (mesher.vertex_count() < vertex_count) {
    const int present = mesher.vertex_count();
    mesher.split_long_edges(std::min(present / 2, vertex_count - present));
    if (mesher.vertex_count() > std::max(most_vertices_in_cache, present + present / 20)) {
      mesher.renumber();
    }
    mesher.flip_edges();
  }
  mesher.relax();
  mesher.flip_edges();
  return mesher.mesh();
}

}  // namespace morphvq
