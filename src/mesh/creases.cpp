#include "morphvq/mesh/creases.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "connectivity.hpp"
#include "morphvq/mesh/geometry.hpp"

namespace morphvq {
namespace {

/// The two faces of an inner edge.
using Hinge = std::pair<int, int>;

std::vector<Hinge> hinges_of(const TriangleMesh& mesh) {
  std::vector<Hinge> hinges;
  for_each_edge(mesh, [&](std::span<int> edge) {
    if (edge.size() == 2) hinges.emplace_back(edge[0] / 3, edge[1] / 3);
  });
  return hinges;
}

Eigen::ArrayXd hinge_cosines(const TriangleMesh& mesh, const std::vector<Hinge>& hinges) {
  Points normals(mesh.faces.rows(), 3);
  for (Index face = 0; face < normals.rows(); ++face) {
    normals.row(face) = area_vector(mesh, face).normalized();
  }
  Eigen::ArrayXd cosines(hinges.size());
  for (Index i = 0; i < cosines.size(); ++i) {
    cosines[i] = normals.row(hinges[i].first).dot(normals.row(hinges[i].second));
  }
  return cosines.max(-1).min(1);
}

/// For each vertex, the mean over its faces of their corners' values.
Points local_means(const Faces& faces, const Points& values) {
  Points sums = Points::Zero(values.rows(), 3);
  Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(values.rows());
  for (const auto face : faces.rowwise()) {
    const Point sum = values.row(face[0]) + values.row(face[1]) + values.row(face[2]);
    for (const int vertex : face) {
      sums.row(vertex) += sum;
      counts[vertex] += 3;
    }
  }
  return sums.array().colwise() / counts.max(1);
}

}  // namespace

double sharp_edge_share(const TriangleMesh& mesh) {
  const Eigen::ArrayXd cosines = hinge_cosines(mesh, hinges_of(mesh));
  return static_cast<double>((cosines < 0).count()) /
         static_cast<double>(std::max<Index>(cosines.size(), 1));
}

Points without_new_creases(const TriangleMesh& original, Points deformed) {
  constexpr int most_rounds = 30;
  constexpr double tolerated = std::numbers::pi / 4;
  const std::vector<Hinge> hinges = hinges_of(original);
  const Eigen::ArrayXd least_cosines =
      (hinge_cosines(original, hinges).acos() + tolerated).min(std::numbers::pi).cos();
  TriangleMesh mesh{std::move(deformed), original.faces};
  for (int round = 0; round < most_rounds; ++round) {
    const Eigen::ArrayXd cosines = hinge_cosines(mesh, hinges);
    if ((cosines >= least_cosines).all()) break;
    const Points smooth =
        original.vertices + local_means(mesh.faces, mesh.vertices - original.vertices);
    for (Index i = 0; i < cosines.size(); ++i) {
      if (cosines[i] >= least_cosines[i]) continue;
      for (const int face : {hinges[i].first, hinges[i].second}) {
        for (const int vertex : mesh.faces.row(face))
          mesh.vertices.row(vertex) = smooth.row(vertex);
      }
    }
  }
  return mesh.vertices;
}

}  // namespace morphvq
