#include "morphvq/maps/surface_fields.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nanoflann.hpp>

#include "morphvq/base/dense.hpp"
#include "morphvq/mesh/curvature.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/laplacian.hpp"

namespace morphvq {

SurfaceFields SurfaceFields::first(int count) const {
  count = std::min(count, size());
  return {positions.topRows(count),
          normals.topRows(count),
          curvature.topRows(count),
          descriptors.topRows(count),
          {basis.values, basis.vectors.topRows(count)}};
}

void SurfaceFields::turn(const Eigen::Matrix3d& pose) {
  const Matrix map = pose.cast<float>();
  positions = product(positions, map);
  normals = product(normals, map);
}

SurfaceFields surface_fields(const TriangleMesh& mesh, Eigenbasis basis) {
  const Matrix total_curvature = lumped_mass(mesh).cwiseProduct(mean_curvature(mesh)).cast<float>();
  // With an orthonormal basis and unit area, coefficient 0 is the mean and the rest the variance.
  Matrix coefficients = transposed_product(basis.vectors, total_curvature);
  coefficients(0, 0) = 0;
  return {.positions = mesh.vertices.cast<float>(),
          .normals = vertex_normals(mesh).cast<float>(),
          .curvature = product(basis.vectors, coefficients.normalized()),
          .descriptors = Matrix(mesh.vertices.rows(), 0),
          .basis = std::move(basis)};
}

Matrix anchor_features(const SurfaceFields& surface, const Matrix& latent,
                       const FeatureWeights& weights) {
  const Index count = latent.rows();
  Matrix features(count, 6 + surface.curvature.cols() + surface.descriptors.cols());
  features << latent, static_cast<float>(weights.normal) * surface.normals.topRows(count),
      static_cast<float>(weights.curvature) * surface.curvature.topRows(count),
      static_cast<float>(weights.descriptor) * surface.descriptors.topRows(count);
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

Matrix interpolate_samples(const SurfaceFields& surface, const Matrix& values) {
  constexpr int neighbours = 6;
  constexpr float normal_weight = 0.03F;  // Keeps the two sides of a thin sheet apart.
  using Places = Eigen::Matrix<float, Eigen::Dynamic, 6, Eigen::RowMajor>;
  Places places(surface.size(), 6);
  places << surface.positions, normal_weight * surface.normals;
  const Places samples = places.topRows(values.rows());
  const nanoflann::KDTreeEigenMatrixAdaptor<Places, 6, nanoflann::metric_L2_Simple> tree(6,
                                                                                         samples);

  const float inverse_width = 2.0F * static_cast<float>(values.rows());  // 1 / (0.7 spacing)²
  Matrix result = Matrix::Zero(surface.size(), values.cols());
  for (int i = 0; i < surface.size(); ++i) {
    std::array<Index, neighbours> nearest{};
    std::array<float, neighbours> squared{};
    tree.query(places.row(i).data(), neighbours, nearest.data(), squared.data());
    float total = 0;
    for (int j = 0; j < neighbours; ++j) {
      const float weight = std::exp((squared[0] - squared[j]) * inverse_width);
      result.row(i) += weight * values.row(nearest[j]);
      total += weight;
    }
    result.row(i) /= total;
  }
  return result;
}

}  // namespace morphvq
