#include "morphvq/maps/kernel_signatures.hpp"

#include <cmath>
#include <numbers>

#include "morphvq/base/dense.hpp"

namespace morphvq {
namespace {

/// `filters` is (eigenpairs, count).
Matrix filtered_squares(const Eigenbasis& basis, Matrix filters) {
  for (auto filter : filters.colwise()) filter /= filter.sum();
  return product(basis.vectors.cwiseAbs2(), filters);
}

}  // namespace

Matrix heat_kernel_signature(const Eigenbasis& basis, int count) {
  constexpr float decay = 4 * std::numbers::ln10_v<float>;
  const Vector& values = basis.values;
  const Vector log_times = Vector::LinSpaced(count, std::log(decay / values[values.size() - 1]),
                                             std::log(decay / values[1]));
  Matrix filters(values.size(), count);
  for (int column = 0; column < count; ++column) {
    filters.col(column) = (-std::exp(log_times[column]) * values).array().exp();
  }
  return filtered_squares(basis, std::move(filters));
}

Matrix wave_kernel_signature(const Eigenbasis& basis, int count) {
  const Index waves = basis.values.size() - 1;
  const Vector energies = basis.values.tail(waves).array().log();
  const float sigma = 7 * (energies[waves - 1] - energies[0]) / static_cast<float>(count);
  const Vector centres =
      Vector::LinSpaced(count, energies[0] + 2 * sigma, energies[waves - 1] - 2 * sigma);
  Matrix filters = Matrix::Zero(waves + 1, count);
  for (int column = 0; column < count; ++column) {
    filters.col(column).tail(waves) =
        (-((energies.array() - centres[column]) / sigma).square() / 2).exp();
  }
  return filtered_squares(basis, std::move(filters));
}

Matrix signature_coefficients(const Matrix& signature, const Eigenbasis& basis, const VectorD& mass,
                              int size) {
  const Matrix weighted = mass.cast<float>().asDiagonal() * signature;
  Matrix coefficients = transposed_product(basis.vectors.leftCols(size), weighted);
  for (auto column : coefficients.colwise()) column.normalize();
  return coefficients.normalized();
}

}  // namespace morphvq
