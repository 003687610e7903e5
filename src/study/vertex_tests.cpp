#include "morphvq/study/vertex_tests.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "morphvq/base/dense.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

/// Centres each column and scales it to unit length, which it returns as it was.
Vector standardise_columns(Matrix& measures) {
  const auto count = static_cast<float>(measures.rows());
  measures.rowwise() -= (measures.colwise().sum() / count).eval();
  Vector lengths = measures.colwise().norm();
  measures.array().rowwise() /=
      lengths.transpose().array().max(std::numeric_limits<float>::epsilon());
  return lengths;
}

/// Adding rows costs the same for any number of groups, unlike a product with their indicators.
Eigen::RowVectorXf share_between_groups(const Matrix& standardised, const Indices& labels) {
  Eigen::RowVectorXf share = Eigen::RowVectorXf::Zero(standardised.cols());
  Eigen::RowVectorXf sum(standardised.cols());
  for (const Indices& rows : members_of(labels)) {
    sum.setZero();
    for (const int row : rows) sum += standardised.row(row);
    share += sum.cwiseAbs2() * (1 / static_cast<float>(rows.size()));
  }
  return share;
}

/// Below this share of a covariate's variance within groups, the groups determine it.
constexpr double least_within_share = 1e-5;

/// The groups' share of residuals R of the covariates Z. With P the projection on the groups'
/// means and W = I − Zᵀ P Z, it is |P R|² + |W^(−1/2) Zᵀ P R|² for each column.
Eigen::RowVectorXf adjusted_share(const Matrix& R, const Matrix& Z, const Indices& labels) {
  Eigen::RowVectorXf share = Eigen::RowVectorXf::Zero(R.cols());
  Eigen::RowVectorXf sum(R.cols());
  Matrix cross = Matrix::Zero(Z.cols(), R.cols());
  MatrixD W = MatrixD::Identity(Z.cols(), Z.cols());
  for (const Indices& rows : members_of(labels)) {
    const auto count = static_cast<float>(rows.size());
    const Vector mean = Z(rows, Eigen::all).colwise().sum().transpose() / count;
    sum.setZero();
    for (const int row : rows) sum += R.row(row);
    share += sum.cwiseAbs2() / count;
    cross += mean.lazyProduct(sum);
    W -= (count * mean.lazyProduct(mean.transpose())).cast<double>();
  }
  const SymmetricEigen within = symmetric_eigen(W);
  for (Index j = 0; j < Z.cols(); ++j) {
    if (within.values[j] < least_within_share) continue;
    const Vector direction = (within.vectors.col(j) / std::sqrt(within.values[j])).cast<float>();
    share += direction.transpose().lazyProduct(cross).cwiseAbs2();
  }
  return share;
}

}  // namespace

Vector max_statistic_p_values(const Communicator& comm, const LabelPermutations& labels,
                              int permutations, const VertexStatistics& statistics) {
  constexpr int batch_size = 25;
  // Labellings that only swap the groups' names tie, but their sums round differently.
  constexpr double tie = 1e-4;
  std::vector<double> maxima(permutations, 0);
  const Indices batches = owned_shapes(comm, (permutations + batch_size - 1) / batch_size);
  parallel_for(batches.size(), [&](int i) {
    const int first = batches[i] * batch_size;
    std::vector<Indices> batch(std::min(batch_size, permutations - first));
    for (int k = 0; k < std::ssize(batch); ++k) batch[k] = labels(1 + first + k);
    const Matrix values = statistics(batch);
    for (Index k = 0; k < values.rows(); ++k) maxima[first + k] = values.row(k).maxCoeff();
  });
  comm.sum(maxima);
  std::ranges::sort(maxima);
  return statistics({labels(0)}).row(0).unaryExpr([&](float observed) {
    const auto reaching = maxima.end() - std::ranges::lower_bound(maxima, (1 - tie) * observed);
    return static_cast<float>(1 + reaching) / static_cast<float>(1 + permutations);
  });
}

Matrix first_group_indicators(const std::vector<Indices>& labellings) {
  Matrix indicators(labellings.size(), labellings.front().size());
  for (Index k = 0; k < indicators.rows(); ++k) {
    for (Index row = 0; row < indicators.cols(); ++row) {
      indicators(k, row) = labellings[k][row] == 0 ? 1 : 0;
    }
  }
  return indicators;
}

VertexTest test_group_means(const Communicator& comm, Matrix measures,
                            const LabelPermutations& labels, int permutations) {
  standardise_columns(measures);
  const auto shares = [&](const std::vector<Indices>& batch) {
    Matrix result(batch.size(), measures.cols());
    for (Index k = 0; k < result.rows(); ++k) {
      result.row(k) = share_between_groups(measures, batch[k]);
    }
    return result;
  };
  return {share_between_groups(measures, labels(0)),
          max_statistic_p_values(comm, labels, permutations, shares)};
}

VertexTest test_two_means(const Communicator& comm, Matrix measures,
                          const LabelPermutations& labels, int permutations) {
  const Vector lengths = standardise_columns(measures);
  // The second group's sum is minus the first's, so the means differ by (1 / n₀ + 1 / n₁) times it.
  const auto factors = [&](const Matrix& first) -> Vector {
    const Eigen::ArrayXf sizes = first.rowwise().sum();
    return sizes.inverse() + (static_cast<float>(first.cols()) - sizes).inverse();
  };
  const auto shares = [&](const std::vector<Indices>& batch) -> Matrix {
    const Matrix first = first_group_indicators(batch);
    return factors(first).asDiagonal() * product(first, measures).cwiseAbs2();
  };
  const Matrix first = first_group_indicators({labels(0)});
  return {factors(first)[0] * lengths.cwiseProduct(product(first, measures).row(0).transpose()),
          max_statistic_p_values(comm, labels, permutations, shares)};
}

Matrix without_covariates(Matrix measures, const Matrix& covariates) {
  for (Index j = 0; j < covariates.cols(); ++j) {
    const Vector direction = covariates.col(j);
    const Eigen::RowVectorXf slopes = direction.transpose() * measures;
    measures -= direction.lazyProduct(slopes);
  }
  return measures;
}

VertexTest test_adjusted_means(const Communicator& comm, const Matrix& measures,
                               const Matrix& covariates, const LabelPermutations& labels,
                               int permutations) {
  Matrix residuals = without_covariates(measures, covariates);
  standardise_columns(residuals);
  const auto shares = [&](const std::vector<Indices>& batch) {
    Matrix result(batch.size(), residuals.cols());
    for (Index k = 0; k < result.rows(); ++k) {
      result.row(k) = adjusted_share(residuals, covariates, batch[k]);
    }
    return result;
  };
  VertexTest test{adjusted_share(residuals, covariates, labels(0)),
                  max_statistic_p_values(comm, labels, permutations, shares)};
  if (label_count(labels(0)) > 2) return test;

  Matrix first = first_group_indicators({labels(0)}).transpose();
  first.array() -= first.mean();
  const Matrix own = without_covariates(first, covariates).transpose();
  test.values.setZero();
  if (own.squaredNorm() > least_within_share * first.squaredNorm()) {
    test.values = product(own, measures).row(0) / own.squaredNorm();
  }
  return test;
}

}  // namespace morphvq
