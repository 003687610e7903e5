#include "morphvq/mesh/vertex_order.hpp"

#include "morphvq/mesh/sampling.hpp"

namespace morphvq {

TriangleMesh in_farthest_point_order(const TriangleMesh& mesh) {
  const auto count = static_cast<int>(mesh.vertices.rows());
  const Indices order = farthest_points(mesh.vertices, count);
  Indices place(count);
  for (int i = 0; i < count; ++i) place[order[i]] = i;
  return {mesh.vertices(order, Eigen::all),
          mesh.faces.unaryExpr([&](int vertex) { return place[vertex]; })};
}

}  // namespace morphvq
