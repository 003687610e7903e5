#include "morphvq/mesh/geometry.hpp"

#include <Eigen/Geometry>

namespace morphvq {

Point area_vector(const TriangleMesh& mesh, Index face) {
  const Point a = mesh.vertices.row(mesh.faces(face, 0));
  const Point u = mesh.vertices.row(mesh.faces(face, 1)) - a;
  const Point v = mesh.vertices.row(mesh.faces(face, 2)) - a;
  return u.cross(v) / 2;
}

VectorD face_areas(const TriangleMesh& mesh) {
  VectorD areas(mesh.faces.rows());
  for (Index face = 0; face < areas.size(); ++face) areas[face] = area_vector(mesh, face).norm();
  return areas;
}

double surface_area(const TriangleMesh& mesh) { return face_areas(mesh).sum(); }

Point surface_centroid(const TriangleMesh& mesh) {
  const VectorD areas = face_areas(mesh);
  Point sum = Point::Zero();
  for (Index face = 0; face < areas.size(); ++face) {
    for (const int vertex : mesh.faces.row(face)) sum += areas[face] * mesh.vertices.row(vertex);
  }
  return sum / (3 * areas.sum());
}

Points vertex_normals(const TriangleMesh& mesh) {
  Points normals = Points::Zero(mesh.vertices.rows(), 3);
  for (Index face = 0; face < mesh.faces.rows(); ++face) {
    const Point normal = area_vector(mesh, face);
    for (const int vertex : mesh.faces.row(face)) normals.row(vertex) += normal;
  }
  for (auto normal : normals.rowwise()) normal.normalize();
  return normals;
}

Point position(const TriangleMesh& mesh, const SurfacePoint& point) {
  Point sum = Point::Zero();
  for (int corner = 0; corner < 3; ++corner) {
    sum += point.weights[corner] * mesh.vertices.row(mesh.faces(point.face, corner));
  }
  return sum;
}

}  // namespace morphvq
