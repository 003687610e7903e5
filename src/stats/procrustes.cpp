#include "morphvq/stats/procrustes.hpp"

#include <numeric>

#include "morphvq/base/dense.hpp"

namespace morphvq {

MatrixD procrustes_coordinates(MatrixD configurations) {
  Indices all(configurations.rows());
  std::iota(all.begin(), all.end(), 0);
  return procrustes_coordinates(std::move(configurations), all);
}

MatrixD procrustes_coordinates(MatrixD configurations, const Indices& reference_rows) {
  constexpr int max_iterations = 50;
  constexpr double settled = 1e-10;
  const Index count = configurations.cols() / 3;
  const auto points = [&](Index row) {
    return Eigen::Map<Points>(configurations.row(row).data(), count, 3);
  };
  for (Index row = 0; row < configurations.rows(); ++row) {
    points(row).rowwise() -= points(row).colwise().mean().eval();
    points(row).normalize();
  }
  Points mean = points(reference_rows.front());
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    for (Index row = 0; row < configurations.rows(); ++row) {
      points(row) = points(row) * nearest_rotation(points(row).transpose() * mean);
    }
    Points sum = Points::Zero(count, 3);
    for (const int row : reference_rows) sum += points(row);
    const double change = (sum.normalized() - mean).norm();
    mean = sum.normalized();
    if (change < settled) break;
  }
  return configurations;
}

}  // namespace morphvq
