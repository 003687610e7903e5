#include "morphvq/maps/surface_fields.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "morphvq/base/dense.hpp"
#include "morphvq/mesh/curvature.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/laplacian.hpp"

namespace morphvq {
namespace {

struct GeometricFeature {
  Matrix SurfaceFields::*values;
  double FeatureWeights::*weight;
  int columns;
};

/// In the order of their columns in an embedding.
constexpr std::array<GeometricFeature, 6> geometric_features{
    {{&SurfaceFields::normals, &FeatureWeights::normal, 3},
     {&SurfaceFields::smooth_normals, &FeatureWeights::smooth_normal, 3},
     {&SurfaceFields::curvature, &FeatureWeights::curvature, 1},
     {&SurfaceFields::max_curvature, &FeatureWeights::max_curvature, 1},
     {&SurfaceFields::min_curvature, &FeatureWeights::min_curvature, 1},
     {&SurfaceFields::anisotropy, &FeatureWeights::anisotropy, 5}}};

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

/// Sharp rims would take all the variance, and leave none to the gentle relief between them.
Vector squashed(const Vector& values) { return standardised(standardised(values).array().tanh()); }

/// Columns: an orthonormal basis of the symmetric 3 × 3 matrices without trace.
Eigen::Matrix<float, 9, 5> traceless_basis() {
  Eigen::Matrix<float, 9, 5> basis = Eigen::Matrix<float, 9, 5>::Zero();
  basis(1, 0) = basis(3, 0) = basis(2, 1) = basis(6, 1) = basis(5, 2) = basis(7, 2) = 1;
  basis(0, 3) = basis(0, 4) = basis(4, 4) = 1;
  basis(4, 3) = -1;
  basis(8, 4) = -2;
  return basis.colwise().normalized();
}

void add_local_shape(SurfaceFields& fields, const TriangleMesh& mesh) {
  const Points normals = fields.smooth_normals.cast<double>().rowwise().normalized();
  VertexTensors tensors = locally_averaged(mesh.faces, shape_operators(mesh, normals));
  const Vector mean = (tensors.col(0) + tensors.col(4) + tensors.col(8)) / 2;
  for (Index vertex = 0; vertex < tensors.rows(); ++vertex) {
    const Eigen::RowVector3f normal = normals.row(vertex).cast<float>();
    const Eigen::Matrix3f tangential = Eigen::Matrix3f::Identity() - normal.transpose() * normal;
    tensors.row(vertex) -= mean[vertex] * tangential.reshaped().transpose();
  }
  const Matrix anisotropy = product(tensors, Matrix(traceless_basis()));
  const Vector length = anisotropy.rowwise().norm().cwiseMax(1e-6F);
  fields.max_curvature = squashed(mean + length / std::numbers::sqrt2_v<float>);
  fields.min_curvature = squashed(mean - length / std::numbers::sqrt2_v<float>);
  const float usual = length.norm() / std::sqrt(static_cast<float>(length.size()));
  fields.anisotropy =
      ((length.array() / usual).tanh() / length.array()).matrix().asDiagonal() * anisotropy;
}

}  // namespace

SurfaceFields SurfaceFields::first(int count) const {
  count = std::min(count, size());
  SurfaceFields part;
  for (const auto field : point_fields()) part.*field = (this->*field).topRows(count);
  part.basis = {basis.values, basis.vectors.topRows(count)};
  return part;
}

void SurfaceFields::turn(const Eigen::Matrix3d& pose) {
  const Matrix map = pose.cast<float>();
  positions = product(positions, map);
  normals = product(normals, map);
  smooth_normals = product(smooth_normals, map);
  const Eigen::Matrix<float, 9, 5> tensors = traceless_basis();
  Matrix tensor_map(5, 5);
  for (int i = 0; i < 5; ++i) {
    const Eigen::Matrix3f turned = map.transpose() * tensors.col(i).reshaped(3, 3) * map;
    tensor_map.row(i) = turned.reshaped().transpose() * tensors;
  }
  anisotropy = product(anisotropy, tensor_map);
}

SurfaceFields surface_fields(const TriangleMesh& mesh, Eigenbasis basis) {
  const Eigen::Matrix<float, Eigen::Dynamic, 3, Eigen::RowMajor> normals =
      vertex_normals(mesh).cast<float>();
  const Vector curvature = mean_curvature(mesh).cast<float>();
  const Matrix coefficients = transposed_product(
      basis.vectors, Matrix(lumped_mass(mesh).cast<float>().cwiseProduct(curvature)));
  SurfaceFields fields;
  fields.positions = mesh.vertices.cast<float>();
  fields.normals = normals;
  fields.smooth_normals = locally_averaged(mesh.faces, normals);
  fields.curvature = standardised(product(basis.vectors, coefficients));
  add_local_shape(fields, mesh);
  fields.descriptors.resize(fields.size(), 0);
  fields.basis = std::move(basis);
  return fields;
}

Matrix anchor_features(const SurfaceFields& surface, const Matrix& latent,
                       const FeatureWeights& weights) {
  const Index described = weights.descriptor > 0 ? surface.descriptors.cols() : 0;
  Matrix features(latent.rows(), geometric_feature_count(weights) + described);
  features.leftCols(3) = latent;
  Index next = 3;
  const auto append = [&](const Matrix& values, double weight) {
    if (weight <= 0) return;
    features.middleCols(next, values.cols()) =
        static_cast<float>(weight) * values.topRows(latent.rows());
    next += values.cols();
  };
  for (const auto& feature : geometric_features)
    append(surface.*feature.values, weights.*feature.weight);
  append(surface.descriptors, weights.descriptor);
  return features;
}

int geometric_feature_count(const FeatureWeights& weights) {
  int count = 3;
  for (const auto& feature : geometric_features)
    count += weights.*feature.weight > 0 ? feature.columns : 0;
  return count;
}

MatrixD basis_gram(const MatrixView& basis) {
  // Samples can miss an eigenfunction that lives on a thin spike; the ridge then leaves it at zero.
  constexpr double ridge = 1e-4;
  MatrixD gram = transposed_product(basis, basis).cast<double>();
  gram.diagonal().array() += ridge * static_cast<double>(basis.rows());
  return gram;
}

Matrix basis_projector(const MatrixView& basis) {
  const MatrixD gram = basis_gram(basis);
  const MatrixD inverse =
      solve_positive_definite(gram, MatrixD::Identity(gram.rows(), gram.cols()));
  return product_transposed(inverse.cast<float>(), basis);
}

}  // namespace morphvq
