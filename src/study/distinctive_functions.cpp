#include "morphvq/study/distinctive_functions.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <limits>

#include "morphvq/base/dense.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/laplacian.hpp"
#include "morphvq/mesh/tangent_frames.hpp"

namespace morphvq {
namespace {

constexpr Index leading_functions = 10;

Eigen::Map<const Matrix> as_square(const Matrix& flattened, Index row, Index size) {
  return {flattened.row(row).data(), size, size};
}

/// (2 · vertices, functions): the mean gradient on each vertex's faces, along its tangent axes.
Matrix vertex_gradients(const TriangleMesh& mesh, const Matrix& functions) {
  const TangentFrames frames = tangent_frames(vertex_normals(mesh));
  const VectorD mass = lumped_mass(mesh);
  Matrix gradients = Matrix::Zero(2 * functions.rows(), functions.cols());
  for (Index face = 0; face < mesh.faces.rows(); ++face) {
    const Point normal = area_vector(mesh, face).normalized();
    const auto corner = [&](int k) { return mesh.faces(face, k % 3); };
    for (int k = 0; k < 3; ++k) {
      // A third of the face's area times the gradient of the hat function of corner k.
      const Point slope =
          normal.cross(mesh.vertices.row(corner(k + 2)) - mesh.vertices.row(corner(k + 1))) / 6;
      for (const Index vertex : mesh.faces.row(face)) {
        const Eigen::Vector2d along(slope.dot(frames.first.row(vertex)),
                                    slope.dot(frames.second.row(vertex)));
        gradients.middleRows<2>(2 * vertex).noalias() +=
            (along / mass[vertex]).cast<float>() * functions.row(corner(k));
      }
    }
  }
  return gradients;
}

Eigen::RowVectorXf paint_leading(const Distortions& distortions, const Matrix& E, Index count) {
  const SymmetricEigen eigen = symmetric_eigen(E.cast<double>());
  count = std::min(count, E.rows());
  const Matrix weighted = (eigen.vectors.rightCols(count) *
                           eigen.values.tail(count).cwiseMax(0).cwiseSqrt().asDiagonal())
                              .cast<float>();
  const Matrix f = product(distortions.probes, weighted);
  return Eigen::Map<const Matrix>(f.data(), distortions.vertices, f.size() / distortions.vertices)
      .rowwise()
      .squaredNorm();
}

/// Some rows' operators about their mean.
struct CentredOperators {
  CentredOperators(const Distortions& distortions, const Indices& rows)
      : size(distortions.probes.cols()),
        D(distortions.operators(rows, Eigen::all)),
        squares(D.rows(), D.cols()),
        sum_of_squares(Matrix::Zero(size, size)) {
    D.rowwise() -= D.colwise().mean().eval();
    for (Index row = 0; row < D.rows(); ++row) {
      const Matrix square = product(as_square(D, row, size), as_square(D, row, size));
      std::copy_n(square.data(), square.size(), squares.row(row).data());
      sum_of_squares += square;
    }
  }

  [[nodiscard]] Matrix variance() const {
    return sum_of_squares / static_cast<float>(std::max<Index>(D.rows() - 1, 1));
  }

  Index size;
  Matrix D;
  Matrix squares;
  Matrix sum_of_squares;
};

/// (labellings, vertices).
Matrix paint_between(const Distortions& distortions, const CentredOperators& centred,
                     const std::vector<Indices>& labellings) {
  const Matrix first = first_group_indicators(labellings);
  const Matrix sums = product(first, centred.D);
  const Matrix sums_of_squares = product(first, centred.squares);
  Matrix painted(first.rows(), distortions.vertices);
  for (Index k = 0; k < first.rows(); ++k) {
    // The second group's sum is minus the first's, so both have this square.
    const auto sum = as_square(sums, k, centred.size);
    const Matrix square = product(sum, sum);
    const auto variance_of_mean = [&](const Matrix& Q, float n) -> Matrix {
      return (Q - square / n) / (n * std::max(n - 1, 1.0F));
    };
    const Matrix Q = as_square(sums_of_squares, k, centred.size);
    const float n0 = first.row(k).sum();
    const float n1 = static_cast<float>(first.cols()) - n0;
    const float factor = 1 / n0 + 1 / n1;
    const Matrix E = factor * factor * square - variance_of_mean(Q, n0) -
                     variance_of_mean(centred.sum_of_squares - Q, n1);
    painted.row(k) = paint_leading(distortions, E, leading_functions);
  }
  return painted;
}

}  // namespace

Distortions area_distortions(Matrix differences, const Matrix& latent_functions) {
  return {std::move(differences), latent_functions, latent_functions.rows()};
}

Distortions conformal_distortions(const Matrix& differences, const Matrix& latent_functions,
                                  const TriangleMesh& mesh, const Vector& spectrum) {
  const Index size = spectrum.size() - 1;
  const Vector roots = spectrum.tail(size).cwiseSqrt();
  const Vector inverse_roots = roots.cwiseInverse();
  Matrix operators(differences.rows(), size * size);
  for (Index row = 0; row < operators.rows(); ++row) {
    Eigen::Map<Matrix>(operators.row(row).data(), size, size) =
        roots.asDiagonal() * as_square(differences, row, size + 1).bottomRightCorner(size, size) *
        inverse_roots.asDiagonal();
  }
  return {std::move(operators),
          vertex_gradients(mesh, latent_functions.rightCols(size) * inverse_roots.asDiagonal()),
          latent_functions.rows()};
}

Vector distinctive_within(const Distortions& distortions, const Indices& rows) {
  return paint_leading(distortions, CentredOperators(distortions, rows).variance(),
                       leading_functions);
}

VertexTest distinctive_between(const Communicator& comm, const Distortions& distortions,
                               const Indices& rows, const LabelPermutations& labels,
                               int permutations) {
  const CentredOperators centred(distortions, rows);
  const Eigen::RowVectorXf local_variance =
      paint_leading(distortions, centred.variance(), centred.size)
          .cwiseMax(std::numeric_limits<float>::min());
  const auto ratios = [&](const std::vector<Indices>& batch) -> Matrix {
    return paint_between(distortions, centred, batch).array().rowwise() / local_variance.array();
  };
  return {paint_between(distortions, centred, {labels(0)}).row(0),
          max_statistic_p_values(comm, labels, permutations, ratios)};
}

}  // namespace morphvq
