#include "morphvq/maps/embedded_surface.hpp"

#include <limits>

#include "morphvq/maps/matches.hpp"
#include "morphvq/mesh/closest_point.hpp"

namespace morphvq {

Matrix interpolate_on_faces(const Faces& faces, const Matrix& values,
                            const std::vector<SurfacePoint>& points) {
  Matrix result = Matrix::Zero(std::ssize(points), values.cols());
  for (Index i = 0; i < result.rows(); ++i) {
    for (int corner = 0; corner < 3; ++corner) {
      result.row(i) +=
          static_cast<float>(points[i].weights[corner]) * values.row(faces(points[i].face, corner));
    }
  }
  return result;
}

std::vector<SurfacePoint> locate_in_embedding(kernels::Device& device, const Faces& faces,
                                              const Matrix& embedding, const Matrix& queries) {
  const Indices nearest = match_clouds(device, queries, embedding).p2p_12;
  // Queries are few, so they are listed by vertex and the faces pass once.
  Indices first_query(embedding.rows(), -1);
  Indices next_query(queries.rows());
  for (int query = 0; query < queries.rows(); ++query) {
    next_query[query] = first_query[nearest[query]];
    first_query[nearest[query]] = query;
  }

  std::vector<SurfacePoint> points(queries.rows());
  std::vector<double> distances(queries.rows(), std::numeric_limits<double>::infinity());
  const auto try_face = [&](int query, int face) {
    const auto a = embedding.row(faces(face, 0));
    const auto u = embedding.row(faces(face, 1)) - a;
    const auto v = embedding.row(faces(face, 2)) - a;
    const auto p = queries.row(query) - a;
    const Eigen::RowVector3d w =
        closest_on_triangle(u.dot(u), u.dot(v), v.dot(v), p.dot(u), p.dot(v));
    const double distance =
        (p - static_cast<float>(w[1]) * u - static_cast<float>(w[2]) * v).squaredNorm();
    if (distance < distances[query]) {
      distances[query] = distance;
      points[query] = {face, w};
    }
  };
  for (int face = 0; face < faces.rows(); ++face) {
    for (const int vertex : faces.row(face)) {
      for (int query = first_query[vertex]; query >= 0; query = next_query[query]) {
        try_face(query, face);
      }
    }
  }
  return points;
}

}  // namespace morphvq
