#include "mesh_checks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/repair.hpp"
#include "support/shapes.hpp"

namespace morphvq {

Topology topology(const TriangleMesh& mesh) {
  Topology result;
  // For each vertex, which neighbour follows which.
  std::vector<std::map<int, int>> fans(mesh.vertices.rows());
  for (const auto face : mesh.faces.rowwise()) {
    for (int k = 0; k < 3; ++k) {
      result.oriented_manifold &=
          fans[face[k]].emplace(face[(k + 1) % 3], face[(k + 2) % 3]).second;
    }
  }
  for (int vertex = 0; vertex < std::ssize(fans); ++vertex) {
    std::map<int, int> fan = fans[vertex];
    if (fan.empty()) return {false, 0, {}};
    int neighbour = fan.begin()->first;
    for (const auto& entry : fan) {
      if (fans[entry.first].contains(vertex)) continue;
      neighbour = entry.first;
      result.boundary_vertices.push_back(vertex);
    }
    while (const auto step = fan.extract(neighbour)) neighbour = step.mapped();
    result.oriented_manifold &= fan.empty();
  }
  const Index edges = (mesh.faces.size() + std::ssize(result.boundary_vertices)) / 2;
  result.euler_characteristic = mesh.vertices.rows() - edges + mesh.faces.rows();
  return result;
}

double enclosed_volume(const TriangleMesh& mesh) {
  double volume = 0;
  for (Index face = 0; face < mesh.faces.rows(); ++face) {
    const Point corner = mesh.vertices.row(mesh.faces(face, 0)) - mesh.vertices.row(0);
    volume += area_vector(mesh, face).dot(corner) / 3;
  }
  return volume;
}

double smallest_angle_in_degrees(const TriangleMesh& mesh) {
  double cosine = -1;
  for (const auto face : mesh.faces.rowwise()) {
    for (int k = 0; k < 3; ++k) {
      const Point u = mesh.vertices.row(face[(k + 1) % 3]) - mesh.vertices.row(face[k]);
      const Point v = mesh.vertices.row(face[(k + 2) % 3]) - mesh.vertices.row(face[k]);
      if (u.norm() * v.norm() == 0) return 0;
      cosine = std::max(cosine, u.normalized().dot(v.normalized()));
    }
  }
  return std::acos(cosine) * 180 / std::numbers::pi;
}

double farthest_vertex(const TriangleMesh& from, const TriangleMesh& to) {
  const SurfaceLocator locator(to);
  double farthest = 0;
  for (const auto point : from.vertices.rowwise()) {
    farthest = std::max(farthest, (position(to, locator.closest(point)) - point).norm());
  }
  return farthest;
}

TriangleMesh scaled_and_moved(TriangleMesh mesh, const Point& scales, const Point& offset) {
  for (auto point : mesh.vertices.rowwise()) point = point.cwiseProduct(scales) + offset;
  return mesh;
}

TriangleMesh reversed(TriangleMesh mesh) {
  mesh.faces.col(0).swap(mesh.faces.col(1));
  return mesh;
}

TriangleMesh dome(int subdivisions) {
  TriangleMesh mesh = icosphere(subdivisions);
  Indices upper;
  for (int face = 0; face < mesh.faces.rows(); ++face) {
    if (mesh.vertices(mesh.faces.row(face), 2).minCoeff() > -0.01) upper.push_back(face);
  }
  return repair({mesh.vertices, mesh.faces(upper, Eigen::all)}).mesh;
}

TriangleMesh cube() {
  return {
      Points{
          {0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}},
      Faces{{0, 2, 3},
            {0, 3, 1},
            {4, 5, 7},
            {4, 7, 6},
            {0, 1, 5},
            {0, 5, 4},
            {2, 6, 7},
            {2, 7, 3},
            {0, 4, 6},
            {0, 6, 2},
            {1, 3, 7},
            {1, 7, 5}}};
}

}  // namespace morphvq
