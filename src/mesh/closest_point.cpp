#include "morphvq/mesh/closest_point.hpp"

#include <numeric>

#include "median_split.hpp"
#include "morphvq/mesh/geometry.hpp"

namespace morphvq {
namespace {

constexpr int faces_per_leaf = 8;

}  // namespace

[[gnu::flatten]] SurfacePoint closest_on_face(const TriangleMesh& mesh, int face,
                                              const Point& point) {
  const auto corner = [&](int k) -> Point { return mesh.vertices.row(mesh.faces(face, k)); };
  return {face, closest_on_triangle(corner(0), corner(1), corner(2), point)};
}

struct SurfaceLocator::Nearest {
  double squared_tolerance = 0;
  SurfacePoint point = {};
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

SurfacePoint SurfaceLocator::close_enough(const Point& point, double tolerance) const {
  Nearest nearest{tolerance * tolerance};
  search(nodes_.front(), point, nearest);
  return nearest.point;
}

void SurfaceLocator::search(const Node& node, const Point& point, Nearest& nearest) const {
  if (node.children == 0) {
    for (int slot = node.first; slot < node.last; ++slot) {
      const SurfacePoint candidate = closest_on_face(mesh_, faces_[slot], point);
      const double squared_distance = (position(mesh_, candidate) - point).squaredNorm();
      if (squared_distance >= nearest.squared_distance) continue;
      nearest.point = candidate;
      // No box is nearer than zero, so that ends the search.
      nearest.squared_distance =
          squared_distance < nearest.squared_tolerance ? 0 : squared_distance;
      if (nearest.squared_distance == 0) return;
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
