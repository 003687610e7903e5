#include "morphvq/mesh/closest_point.hpp"

#include <numeric>

#include "median_split.hpp"
#include "morphvq/mesh/geometry.hpp"

namespace morphvq {
namespace {

constexpr int faces_per_leaf = 8;

/// How far along an edge e, from 0 to 1, a point p falls, given p·e and e·e.
double fraction_along(double projection, double squared_length) {
  return squared_length > 0 ? std::clamp(projection / squared_length, 0.0, 1.0) : 0.0;
}

}  // namespace

Eigen::RowVector3d closest_on_triangle(double uu, double uv, double vv, double pu, double pv) {
  // Below this the determinant is mostly rounding error, and the edges are all of the triangle.
  const double determinant = uu * vv - uv * uv;
  if (determinant > 1e-12 * uu * vv) {
    const double s = (vv * pu - uv * pv) / determinant;
    const double t = (uu * pv - uv * pu) / determinant;
    if (s >= 0 && t >= 0 && s + t <= 1) return {1 - (s + t), s, t};
  }
  // ‖s u + t v − p‖², less the constant ‖p‖².
  const auto cost = [&](double s, double t) {
    return s * (s * uu + 2 * (t * uv - pu)) + t * (t * vv - 2 * pv);
  };
  const double ab = fraction_along(pu, uu);
  const double ac = fraction_along(pv, vv);
  const double bc = fraction_along(pv - pu + uu - uv, uu - 2 * uv + vv);
  const double cost_ab = cost(ab, 0);
  const double cost_ac = cost(0, ac);
  if (cost(1 - bc, bc) < std::min(cost_ab, cost_ac)) return {0, 1 - bc, bc};
  if (cost_ac < cost_ab) return {1 - ac, 0, ac};
  return {1 - ab, ab, 0};
}

SurfacePoint closest_on_face(const TriangleMesh& mesh, int face, const Point& point) {
  const Point a = mesh.vertices.row(mesh.faces(face, 0));
  const Point u = mesh.vertices.row(mesh.faces(face, 1)) - a;
  const Point v = mesh.vertices.row(mesh.faces(face, 2)) - a;
  const Point p = point - a;
  return {face, closest_on_triangle(u.dot(u), u.dot(v), v.dot(v), p.dot(u), p.dot(v))};
}

struct SurfaceLocator::Nearest {
  SurfacePoint point;
  double squared_distance = std::numeric_limits<double>::infinity();
};

SurfaceLocator::SurfaceLocator(const TriangleMesh& mesh) : mesh_(mesh), faces_(mesh.faces.rows()) {
  std::iota(faces_.begin(), faces_.end(), 0);
  Points centres(mesh.faces.rows(), 3);
  for (const int face : faces_) {
    centres.row(face) = position(mesh, {face, Eigen::RowVector3d::Constant(1.0 / 3)});
  }
  nodes_.push_back({{}, 0, static_cast<int>(faces_.size())});
  build(0, centres);
}

void SurfaceLocator::build(int index, const Points& centres) {
  const int first = nodes_[index].first;
  const int last = nodes_[index].last;
  const std::span<int> faces = std::span(faces_).subspan(first, last - first);
  if (last - first <= faces_per_leaf) {
    for (const int face : faces) {
      for (const int vertex : mesh_.faces.row(face)) {
        nodes_[index].box.extend(mesh_.vertices.row(vertex).transpose());
      }
    }
    return;
  }
  split_at_median(centres, faces);
  const int middle = first + (last - first) / 2;
  const auto children = static_cast<int>(nodes_.size());
  nodes_.push_back({{}, first, middle});
  nodes_.push_back({{}, middle, last});
  build(children, centres);
  build(children + 1, centres);
  nodes_[index].children = children;
  nodes_[index].box = nodes_[children].box.merged(nodes_[children + 1].box);
}

SurfacePoint SurfaceLocator::closest(const Point& point) const {
  Nearest nearest;
  search(nodes_.front(), point, nearest);
  return nearest.point;
}

void SurfaceLocator::search(const Node& node, const Point& point, Nearest& nearest) const {
  if (node.children == 0) {
    for (int slot = node.first; slot < node.last; ++slot) {
      const SurfacePoint candidate = closest_on_face(mesh_, faces_[slot], point);
      const double squared_distance = (position(mesh_, candidate) - point).squaredNorm();
      if (squared_distance < nearest.squared_distance) nearest = {candidate, squared_distance};
    }
    return;
  }
  const auto reach = [&](int child) {
    return std::pair(nodes_[child].box.squaredExteriorDistance(point.transpose()), child);
  };
  const auto [near, far] = std::minmax({reach(node.children), reach(node.children + 1)});
  if (near.first < nearest.squared_distance) search(nodes_[near.second], point, nearest);
  if (far.first < nearest.squared_distance) search(nodes_[far.second], point, nearest);
}

}  // namespace morphvq
