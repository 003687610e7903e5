#include "morphvq/maps/surface_fields.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "morphvq/base/dense.hpp"
#include "morphvq/mesh/curvature.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/laplacian.hpp"

namespace morphvq {
namespace {

/// Averages over neighbouring vertices, out to about 0.012 √area whatever the mesh's density.
template <class Values>
Values locally_averaged(const Faces& faces, Values values) {
  constexpr int vertices_per_pass = 6000;
  Vector total_weight = Vector::Zero(values.rows());
  for (const int vertex : faces.reshaped()) total_weight[vertex] += 2.5F;
  for (Index pass = 0; pass * vertices_per_pass < values.rows(); ++pass) {
    Values sums = Values::Zero(values.rows(), values.cols());
    for (const auto face : faces.rowwise()) {
      const auto corners = (values.row(face[0]) + values.row(face[1]) + values.row(face[2])).eval();
      for (const int vertex : face) sums.row(vertex) += corners - 0.5F * values.row(vertex);
    }
    values = total_weight.cwiseInverse().asDiagonal() * sums;
  }
  return values;
}

Vector standardised(const Vector& values) {
  return (values.array() - values.mean()).matrix().normalized() * std::sqrt(values.size());
}

}  // namespace

SurfaceFields SurfaceFields::first(int count) const {
  count = std::min(count, size());
  return {positions.topRows(count),
          normals.topRows(count),
          smooth_normals.topRows(count),
          curvature.topRows(count),
          fine_curvature.topRows(count),
          descriptors.topRows(count),
          {basis.values, basis.vectors.topRows(count)}};
}

void SurfaceFields::turn(const Eigen::Matrix3d& pose) {
  const Matrix map = pose.cast<float>();
  positions = product(positions, map);
  normals = product(normals, map);
  smooth_normals = product(smooth_normals, map);
}

SurfaceFields surface_fields(const TriangleMesh& mesh, Eigenbasis basis) {
  const Eigen::Matrix<float, Eigen::Dynamic, 3, Eigen::RowMajor> normals =
      vertex_normals(mesh).cast<float>();
  const Vector curvature = mean_curvature(mesh).cast<float>();
  const Matrix coefficients = transposed_product(
      basis.vectors, Matrix(lumped_mass(mesh).cast<float>().cwiseProduct(curvature)));
  // Sharp rims would take all the variance, and leave none to the gentle relief between them.
  const Vector fine_curvature =
      standardised(locally_averaged(mesh.faces, curvature)).array().tanh();
  const Vector broad_curvature = product(basis.vectors, coefficients);
  return {.positions = mesh.vertices.cast<float>(),
          .normals = normals,
          .smooth_normals = locally_averaged(mesh.faces, normals),
          .curvature = standardised(broad_curvature),
          .fine_curvature = standardised(fine_curvature),
          .descriptors = Matrix(curvature.size(), 0),
          .basis = std::move(basis)};
}

Matrix anchor_features(const SurfaceFields& surface, const Matrix& latent,
                       const FeatureWeights& weights) {
  const std::array<std::pair<const Matrix*, double>, 6> parts{
      {{&latent, 1},
       {&surface.normals, weights.normal},
       {&surface.smooth_normals, weights.smooth_normal},
       {&surface.curvature, weights.curvature},
       {&surface.fine_curvature, weights.fine_curvature},
       {&surface.descriptors, weights.descriptor}}};
  Index columns = 0;
  for (const auto& [values, weight] : parts) columns += weight > 0 ? values->cols() : 0;
  Matrix features(latent.rows(), columns);
  Index next = 0;
  for (const auto& [values, weight] : parts) {
    if (weight <= 0) continue;
    features.middleCols(next, values->cols()) =
        static_cast<float>(weight) * values->topRows(latent.rows());
    next += values->cols();
  }
  return features;
}

Matrix basis_projector(const MatrixView& basis) {
  // Samples can miss an eigenfunction that lives on a thin spike; the ridge then leaves it at zero.
  constexpr double ridge = 1e-4;
  MatrixD gram = transposed_product(basis, basis).cast<double>();
  gram.diagonal().array() += ridge * static_cast<double>(basis.rows());
  const MatrixD inverse =
      solve_positive_definite(gram, MatrixD::Identity(gram.rows(), gram.cols()));
  return product_transposed(inverse.cast<float>(), basis);
}

}  // namespace morphvq
