#include "holes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <queue>
#include <set>
#include <tuple>

#include "connectivity.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "patch.hpp"
#include "rims.hpp"

namespace morphvq {
namespace {

double corner_angle(const Point& corner, const Point& a, const Point& b) {
  const Point u = a - corner;
  const Point v = b - corner;
  const double dot = u.dot(v);
  return std::atan2(std::sqrt(std::max(0.0, u.squaredNorm() * v.squaredNorm() - dot * dot)), dot);
}

/// What the surface already has at its rims.
struct RimSurroundings {
  std::vector<double> angles;           ///< (vertices): the sum over the faces at a rim vertex.
  std::set<std::pair<int, int>> edges;  ///< Between rim vertices, the lower first.

  RimSurroundings(const TriangleMesh& mesh, const std::vector<Rim>& rims)
      : angles(mesh.vertices.rows()) {
    std::vector<bool> on_rim(angles.size());
    for (const Rim& rim : rims) {
      for (const int vertex : rim.vertices) on_rim[vertex] = true;
    }
    const int* origin = mesh.faces.data();
    for (int h = 0; h < mesh.faces.size(); ++h) {
      const int from = origin[h];
      const int to = origin[next_halfedge(h)];
      if (!on_rim[from]) continue;
      angles[from] += corner_angle(mesh.vertices.row(from), mesh.vertices.row(to),
                                   mesh.vertices.row(origin[previous_halfedge(h)]));
      if (on_rim[to]) edges.insert(std::minmax(from, to));
    }
  }
};

/// Spans a rim by cutting off one corner after another. Short, sharp corners go first, which zips
/// a slit from its ends and gives a round hole few long edges. Those where the surface juts into
/// the hole wait.
class EarClipper {
 public:
  EarClipper(const Indices& rim, const RimSurroundings& surroundings, Patch& patch)
      : rim_(rim), edges_(surroundings.edges), patch_(patch) {
    const auto count = static_cast<int>(rim.size());
    for (int i = 0; i < count; ++i) {
      corners_.push_back({(i + count - 1) % count, (i + 1) % count, surroundings.angles[rim[i]]});
    }
    for (int i = 0; i < count; ++i) offer(i);
  }

  void span() {
    int left = static_cast<int>(rim_.size());
    int survivor = 0;
    for (; left > 3 && !ears_.empty();) {
      const auto [juts, cost, ear, version] = ears_.top();
      ears_.pop();
      if (version != corners_[ear].version) continue;
      survivor = corners_[ear].next;
      clip(ear);
      --left;
    }
    Indices rest;
    for (; left > 0; --left, survivor = corners_[survivor].next) rest.push_back(survivor);
    patch_.add_polygon(rest);
  }

 private:
  struct Corner {
    int previous;
    int next;
    double covered_angle;
    int version = 0;
  };
  using Ear = std::tuple<bool, double, int, int>;

  [[nodiscard]] double angle(int corner, int a, int b) const {
    return corner_angle(patch_.point(corner), patch_.point(a), patch_.point(b));
  }

  void offer(int ear) {
    auto& [a, b, covered_angle, version] = corners_[ear];
    ++version;
    if (edges_.contains(std::minmax(rim_[a], rim_[b]))) return;
    const double cost = angle(ear, a, b) * (patch_.point(a) - patch_.point(b)).norm();
    // Two copies of a pinched vertex give an angle of zero, and are no reason to wait.
    ears_.emplace(covered_angle < std::numbers::pi && cost > 0, cost, ear, version);
  }

  void clip(int ear) {
    const int a = corners_[ear].previous;
    const int b = corners_[ear].next;
    patch_.add_polygon({a, ear, b});
    ++corners_[ear].version;
    corners_[a].next = b;
    corners_[b].previous = a;
    corners_[a].covered_angle += angle(a, ear, b);
    corners_[b].covered_angle += angle(b, ear, a);
    offer(a);
    offer(b);
  }

  const Indices& rim_;
  const std::set<std::pair<int, int>>& edges_;
  Patch& patch_;
  std::vector<Corner> corners_;
  std::priority_queue<Ear, std::vector<Ear>, std::greater<>> ears_;
};

std::vector<Point> rows_of(const Points& points, const Indices& rows) {
  std::vector<Point> found(rows.size());
  std::ranges::transform(rows, found.begin(), [&](int row) -> Point { return points.row(row); });
  return found;
}

}  // namespace

HoleCounts fill_holes(TriangleMesh& manifold, double area) {
  // The opening of a tooth crown takes a quarter or more.
  constexpr double largest_share = 0.05;
  const std::vector<Rim> rims = find_rims(manifold);
  if (rims.empty()) return {};
  const RimSurroundings surroundings(manifold, rims);
  const Points normals = vertex_normals(manifold);
  HoleCounts counts;
  std::vector<Point> added_points;
  std::vector<std::array<int, 3>> added_faces;
  for (const Rim& rim : rims) {
    Indices numbers = rim.vertices;
    Patch patch(rows_of(manifold.vertices, numbers));
    EarClipper(rim.vertices, surroundings, patch).span();
    if (patch.area() > largest_share * area) {
      ++counts.left_open;
      counts.open_edges += static_cast<int>(numbers.size());
      continue;
    }
    patch.refine();
    patch.bulge(rows_of(normals, numbers));
    ++counts.filled;
    counts.filled_area += patch.area();
    while (std::ssize(numbers) < patch.point_count()) {
      added_points.push_back(patch.point(static_cast<int>(numbers.size())));
      numbers.push_back(static_cast<int>(manifold.vertices.rows() + added_points.size() - 1));
    }
    // A rim runs as the faces beside it do, so the faces across it run the other way.
    for (const auto& [a, b, c] : patch.faces()) {
      added_faces.push_back({numbers[c], numbers[b], numbers[a]});
    }
  }
  Index vertex = manifold.vertices.rows();
  manifold.vertices.conservativeResize(vertex + std::ssize(added_points), 3);
  for (const Point& point : added_points) manifold.vertices.row(vertex++) = point;
  append_faces(manifold, added_faces);
  return counts;
}

}  // namespace morphvq
