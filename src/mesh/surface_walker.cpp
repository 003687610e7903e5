#include "surface_walker.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "morphvq/mesh/closest_point.hpp"

namespace morphvq {

SurfaceWalker::SurfaceWalker(const TriangleMesh& mesh)
    : surface_(mesh), last_walk_(mesh.faces.rows()) {}

[[gnu::flatten]] Foothold SurfaceWalker::across_faces(int start, const Point& goal) {
  // Faces that share the nearest edge or corner tie, up to rounding, and must all be passed.
  constexpr double tie = 1 + 1e-6;
  Foothold nearest{goal, start};
  double least = std::numeric_limits<double>::infinity();
  ++walk_;
  pending_.assign(1, start / 3);
  while (!pending_.empty()) {
    const int face = pending_.back();
    pending_.pop_back();
    if (std::exchange(last_walk_[face], walk_) == walk_) continue;
    const Point& a = surface_.point(surface_.from(3 * face));
    const Point& b = surface_.point(surface_.from(3 * face + 1));
    const Point& c = surface_.point(surface_.from(3 * face + 2));
    const Eigen::RowVector3d weights = closest_on_triangle(a, b, c, goal);
    const Point point = weights[0] * a + weights[1] * b + weights[2] * c;
    const double squared_distance = (point - goal).squaredNorm();
    if (squared_distance > tie * least) continue;
    least = std::min(least, squared_distance);
    nearest = {point, 3 * face};
    int lightest = 0;
    if (weights.minCoeff(&lightest) > 0) break;
    // The edge that holds the point goes on last, so as to be crossed first.
    for (const int offset : {2, 0, 1}) {
      const int across = surface_.twin(3 * face + (lightest + offset) % 3);
      if (surface_.in_real_face(across)) pending_.push_back(across / 3);
    }
  }
  return nearest;
}

Foothold SurfaceWalker::along_boundary(int start, const Point& goal) const {
  const auto foothold = [&](int h) {
    const Point& origin = surface_.point(surface_.from(h));
    const Point edge = surface_.edge_vector(h);
    const double along = edge.dot(goal - origin) / edge.squaredNorm();
    return Foothold{origin + std::clamp(along, 0.0, 1.0) * edge, h};
  };
  const auto miss = [&](const Foothold& place) { return (place.point - goal).squaredNorm(); };
  for (Foothold nearest = foothold(start);;) {
    const Foothold ahead = foothold(surface_.boundary_leaving(surface_.to(nearest.halfedge)));
    const Foothold behind = foothold(surface_.boundary_reaching(surface_.from(nearest.halfedge)));
    const Foothold& better = miss(ahead) < miss(behind) ? ahead : behind;
    if (!(miss(better) < miss(nearest))) return nearest;
    nearest = better;
  }
}

}  // namespace morphvq
