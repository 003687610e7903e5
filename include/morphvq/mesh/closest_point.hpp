#pragma once
#include <Eigen/Geometry>
#include <vector>

#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// The barycentric weights of the point of the triangle (a, b, c) nearest to a point x. It takes
/// the dot products among u = b − a, v = c − a and p = x − a, and so serves any dimension. The
/// triangle may be degenerate.
[[nodiscard]] Eigen::RowVector3d closest_on_triangle(double uu, double uv, double vv, double pu,
                                                     double pv);

/// The same in space, for one face of a mesh.
[[nodiscard]] SurfacePoint closest_on_face(const TriangleMesh& mesh, int face, const Point& point);

/// A tree of bounding boxes over its own copy of a mesh, which needs at least one face.
class SurfaceLocator {
 public:
  explicit SurfaceLocator(const TriangleMesh& mesh);

  /// The nearest point of the surface. Thread-safe.
  [[nodiscard]] SurfacePoint closest(const Point& point) const;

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
