#pragma once
#include <Eigen/Geometry>
#include <algorithm>
#include <vector>

#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// The barycentric weights of the point of the triangle (a, b, c) nearest to a point x. It takes
/// the dot products among u = b − a, v = c − a and p = x − a, and so serves any dimension. The
/// triangle may be degenerate.
[[nodiscard]] inline Eigen::RowVector3d closest_on_triangle(double uu, double uv, double vv,
                                                            double pu, double pv) {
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
  // How far along an edge e, from 0 to 1, a point p falls, given p·e and e·e.
  const auto fraction_along = [](double projection, double squared_length) {
    return squared_length > 0 ? std::clamp(projection / squared_length, 0.0, 1.0) : 0.0;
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

/// The same in space.
[[nodiscard]] inline Eigen::RowVector3d closest_on_triangle(const Point& a, const Point& b,
                                                            const Point& c, const Point& point) {
  const Point u = b - a;
  const Point v = c - a;
  const Point p = point - a;
  return closest_on_triangle(u.dot(u), u.dot(v), v.dot(v), p.dot(u), p.dot(v));
}

/// The same for one face of a mesh.
[[nodiscard]] SurfacePoint closest_on_face(const TriangleMesh& mesh, int face, const Point& point);

/// A tree of bounding boxes over its own copy of a mesh, which needs at least one face.
class SurfaceLocator {
 public:
  explicit SurfaceLocator(const TriangleMesh& mesh);

  /// The nearest point of the surface. Thread-safe.
  [[nodiscard]] SurfacePoint closest(const Point& point) const { return close_enough(point, 0); }
  /// The same, unless a point nearer than `tolerance` turns up first.
  [[nodiscard]] SurfacePoint close_enough(const Point& point, double tolerance) const;

 private:
  /// Holds faces_[first, last). Its children are nodes_[children] and the next; a leaf has 0.
  struct Node {
    Eigen::AlignedBox3d box;
    int first = 0;
    int last = 0;
    int children = 0;
  };
  struct Nearest;

  void build(int index, const Points& centres);
  void search(const Node& node, const Point& point, Nearest& nearest) const;

  TriangleMesh mesh_;
  Indices faces_;
  std::vector<Node> nodes_;
};

}  // namespace morphvq
