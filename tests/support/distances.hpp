#pragma once
#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// The distance between every two rows.
inline VectorD pair_distances(const MatrixD& rows) {
  VectorD distances(rows.rows() * (rows.rows() - 1) / 2);
  Index next = 0;
  for (Index i = 0; i < rows.rows(); ++i) {
    for (Index j = 0; j < i; ++j) distances[next++] = (rows.row(i) - rows.row(j)).norm();
  }
  return distances;
}

/// Pearson's r between the distances of two sets of variables for the same specimens.
inline double distance_correlation(const MatrixD& first, const MatrixD& second) {
  const auto standardised = [](const VectorD& values) {
    return (values.array() - values.mean()).matrix().normalized().eval();
  };
  return standardised(pair_distances(first)).dot(standardised(pair_distances(second)));
}

}  // namespace morphvq
