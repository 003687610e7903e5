#include "morphvq/mesh/laplacian.hpp"

#include <vector>

#include "morphvq/mesh/geometry.hpp"

namespace morphvq {

Eigen::SparseMatrix<double> cotan_laplacian(const TriangleMesh& mesh) {
  const auto n = static_cast<int>(mesh.vertices.rows());
  const VectorD areas = face_areas(mesh);
  VectorD diagonal = VectorD::Zero(n);
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(6 * areas.size() + n);
  for (Index face = 0; face < areas.size(); ++face) {
    if (areas[face] == 0) continue;
    for (int corner = 0; corner < 3; ++corner) {
      const int i = mesh.faces(face, (corner + 1) % 3);
      const int j = mesh.faces(face, (corner + 2) % 3);
      const Point apex = mesh.vertices.row(mesh.faces(face, corner));
      const double weight =
          (mesh.vertices.row(i) - apex).dot(mesh.vertices.row(j) - apex) / (4 * areas[face]);
      entries.emplace_back(i, j, -weight);
      entries.emplace_back(j, i, -weight);
      diagonal[i] += weight;
      diagonal[j] += weight;
    }
  }
  for (int i = 0; i < n; ++i) entries.emplace_back(i, i, diagonal[i]);
  Eigen::SparseMatrix<double> L(n, n);
  L.setFromTriplets(entries.begin(), entries.end());
  return L;
}

VectorD lumped_mass(const TriangleMesh& mesh) {
  const VectorD areas = face_areas(mesh);
  VectorD mass = VectorD::Zero(mesh.vertices.rows());
  for (Index face = 0; face < areas.size(); ++face) {
    for (const int vertex : mesh.faces.row(face)) mass[vertex] += areas[face] / 3;
  }
  return mass;
}

}  // namespace morphvq
