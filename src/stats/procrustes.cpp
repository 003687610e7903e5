#include "morphvq/stats/procrustes.hpp"

#include <numeric>

#include "morphvq/base/dense.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {

MatrixD procrustes_coordinates(MatrixD configurations) {
  Indices all(configurations.rows());
  std::iota(all.begin(), all.end(), 0);
  return procrustes_coordinates(std::move(configurations), all);
}

MatrixD procrustes_coordinates(MatrixD configurations, const Indices& reference_rows,
                               const Communicator& comm) {
  constexpr int max_iterations = 50;
  constexpr double settled = 1e-10;
  const Index count = configurations.cols() / 3;
  const auto points = [&](Index row) {
    return Eigen::Map<Points>(configurations.row(row).data(), count, 3);
  };
  parallel_for(configurations.rows(), [&](int row) {
    points(row).rowwise() -= points(row).colwise().mean().eval();
    points(row).normalize();
  });
  const bool has_reference = !reference_rows.empty();
  const auto first_rank = static_cast<int>(-comm.max(has_reference ? -comm.rank() : -comm.size()));
  Points mean =
      comm.broadcast(has_reference ? Points(points(reference_rows.front())) : Points(), first_rank);
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    parallel_for(configurations.rows(), [&](int row) {
      points(row) = points(row) * nearest_rotation(points(row).transpose() * mean);
    });
    Points sum = Points::Zero(count, 3);
    for (const int row : reference_rows) sum += points(row);
    comm.sum(std::span(sum.data(), sum.size()));
    const double change = comm.max((sum.normalized() - mean).norm());
    mean = sum.normalized();
    if (change < settled) break;
  }
  return configurations;
}

}  // namespace morphvq
