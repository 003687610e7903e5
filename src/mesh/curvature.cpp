#include "morphvq/mesh/curvature.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <limits>

#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/laplacian.hpp"

namespace morphvq {
namespace {

using Neighbours = Eigen::SparseMatrix<double>::InnerIterator;

/// Summed round a vertex, "next corner less previous corner" cancels only if the fan closes.
Eigen::ArrayX<bool> boundary_vertices(const TriangleMesh& mesh) {
  Eigen::ArrayX<Index> balance = Eigen::ArrayX<Index>::Zero(mesh.vertices.rows());
  for (const auto face : mesh.faces.rowwise()) {
    for (int corner = 0; corner < 3; ++corner) {
      balance[face[corner]] += face[(corner + 1) % 3] - face[(corner + 2) % 3];
    }
  }
  return balance != 0;
}

/// The mean of the normal curvatures 2 n·e / ‖e‖² along the edges, weighted by their shares of the
/// Voronoi cell. Unlike n·(L x) / 2 M, this does not vary with the number of neighbours.
double curvature_at(const TriangleMesh& mesh, const Eigen::SparseMatrix<double>& L,
                    const Point& normal, Index vertex) {
  double bend = 0;
  double extent = 0;
  for (Neighbours neighbour(L, vertex); neighbour; ++neighbour) {
    const Point edge = mesh.vertices.row(vertex) - mesh.vertices.row(neighbour.index());
    const double weight = std::max(0.0, -neighbour.value());
    bend += weight * normal.dot(edge);
    extent += weight * edge.squaredNorm();
  }
  return extent > 0 ? 2 * bend / extent : 0;
}

}  // namespace

VectorD mean_curvature(const TriangleMesh& mesh) {
  const Eigen::SparseMatrix<double> L = cotan_laplacian(mesh);
  const Points normals = vertex_normals(mesh);
  const Eigen::ArrayX<bool> on_boundary = boundary_vertices(mesh);
  VectorD curvature = VectorD::Zero(mesh.vertices.rows());
  for (Index vertex = 0; vertex < curvature.size(); ++vertex) {
    if (!on_boundary[vertex])
      curvature[vertex] = curvature_at(mesh, L, normals.row(vertex), vertex);
  }
  for (Index vertex = 0; vertex < curvature.size(); ++vertex) {
    if (!on_boundary[vertex]) continue;
    double sum = 0;
    int inner = 0;
    for (Neighbours neighbour(L, vertex); neighbour; ++neighbour) {
      if (on_boundary[neighbour.index()]) continue;
      sum += curvature[neighbour.index()];
      ++inner;
    }
    curvature[vertex] = sum / std::max(inner, 1);
  }
  return curvature;
}

VertexTensors shape_operators(const TriangleMesh& mesh, const Points& normals) {
  VertexTensors sums = VertexTensors::Zero(mesh.vertices.rows(), 9);
  Vector areas = Vector::Constant(sums.rows(), std::numeric_limits<float>::min());
  for (const auto face : mesh.faces.rowwise()) {
    const auto opposite_edge = [&](int corner) -> Point {
      return mesh.vertices.row(face[(corner + 2) % 3]) - mesh.vertices.row(face[(corner + 1) % 3]);
    };
    const Point area_normal = opposite_edge(0).cross(opposite_edge(1));
    const Point up = area_normal.normalized();
    Eigen::Matrix3d derivative = Eigen::Matrix3d::Zero();  // Times the length of area_normal.
    for (int corner = 0; corner < 3; ++corner) {
      const Point normal = normals.row(face[corner]);
      derivative += (normal - normal.dot(up) * up).transpose() * up.cross(opposite_edge(corner));
    }
    const Eigen::Matrix3f symmetric = ((derivative + derivative.transpose()) / 2).cast<float>();
    for (const int vertex : face) {
      sums.row(vertex) += symmetric.reshaped().transpose();
      areas[vertex] += static_cast<float>(area_normal.norm());
    }
  }
  return areas.cwiseInverse().asDiagonal() * sums;
}

}  // namespace morphvq
