#include "morphvq/stats/group_products.hpp"

#include <lapacke.h>

#include <algorithm>

#include "morphvq/base/dense.hpp"
#include "morphvq/base/double_products.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

/// So many columns of ten thousand rows stay in the cache while a batch of labellings passes.
constexpr int panel_width = 16;
using Panel = Eigen::Matrix<double, Eigen::Dynamic, panel_width, Eigen::RowMajor>;
using PanelRow = Eigen::Matrix<double, 1, panel_width>;

void add_panel_products(const Panel& panel, const Indices& members, double* products) {
  PanelRow mean = PanelRow::Zero();
  for (const int row : members) mean += panel.row(row);
  mean *= 1 / static_cast<double>(members.size());
  for (const int row : members) products[row] += panel.row(row).dot(mean);
}

/// (labellings, rows)
MatrixD products_in_any_groups(const MatrixD& rows, const std::vector<Indices>& labellings) {
  std::vector<std::vector<Indices>> groups(labellings.size());
  std::transform(labellings.begin(), labellings.end(), groups.begin(), members_of);
  MatrixD products = MatrixD::Zero(std::ssize(labellings), rows.rows());
  Panel panel(rows.rows(), panel_width);
  for (Index first = 0; first < rows.cols(); first += panel_width) {
    const Index width = std::min<Index>(panel_width, rows.cols() - first);
    panel.leftCols(width) = rows.middleCols(first, width);
    panel.rightCols(panel_width - width).setZero();
    for (Index k = 0; k < products.rows(); ++k) {
      for (const Indices& members : groups[k]) add_panel_products(panel, members, &products(k, 0));
    }
  }
  return products;
}

/// The same by matrix products, since the first group's sum is minus the second's. `gram` is that
/// of the rows, or empty.
MatrixD products_in_two_groups(const MatrixD& rows, const MatrixD& gram,
                               const std::vector<Indices>& labellings) {
  MatrixD second(std::ssize(labellings), rows.rows());
  for (Index k = 0; k < second.rows(); ++k) {
    std::copy(labellings[k].begin(), labellings[k].end(), &second(k, 0));
  }
  MatrixD products =
      gram.size() > 0 ? times(second, gram) : times_transposed(times(second, rows), rows);
  for (Index k = 0; k < second.rows(); ++k) {
    const double count = second.row(k).sum();
    const double first_factor = -1 / (static_cast<double>(rows.rows()) - count);
    products.row(k).array() *= first_factor + (1 / count - first_factor) * second.row(k).array();
  }
  return products;
}

}  // namespace

MatrixD in_few_columns(MatrixD rows) {
  if (rows.cols() <= 2 * rows.rows()) return rows;
  // Cholesky's factor with pivoting, which ends at the rank.
  Eigen::MatrixXd factor = row_gram(rows);
  const auto size = static_cast<int>(factor.rows());
  Indices pivots(size);
  int rank = 0;
  LAPACKE_dpstrf(LAPACK_COL_MAJOR, 'L', size, factor.data(), size, pivots.data(), &rank, -1);
  MatrixD few = MatrixD::Zero(size, std::max(rank, 1));
  for (int row = 0; row < size && rank > 0; ++row) {
    const int count = std::min(row + 1, rank);
    few.row(pivots[row] - 1).head(count) = factor.row(row).head(count);
  }
  return few;
}

GroupProducts::GroupProducts(MatrixD rows)
    : rows_(in_few_columns(about_mean(std::move(rows)))), squares_(rows_.rowwise().squaredNorm()) {}

VectorD GroupProducts::permuted(const LabelPermutations& shuffles, int permutations,
                                const Statistic& statistic) const {
  constexpr int batch_size = 128;
  constexpr Index largest_gram = 1000;
  const bool is_pair = label_count(shuffles(0)) == 2;
  const MatrixD gram = is_pair && rows_.rows() <= std::min(largest_gram, 2 * rows_.cols())
                           ? row_gram(rows_)
                           : MatrixD();
  VectorD statistics(permutations + 1);
  for (int first = 0; first <= permutations; first += batch_size) {
    std::vector<Indices> batch(std::min(batch_size, permutations + 1 - first));
    for (int k = 0; k < std::ssize(batch); ++k) batch[k] = shuffles(first + k);
    const MatrixD products =
        is_pair ? products_in_two_groups(rows_, gram, batch) : products_in_any_groups(rows_, batch);
    for (int k = 0; k < std::ssize(batch); ++k) {
      statistics[first + k] = statistic(batch[k], std::span(&products(k, 0), products.cols()));
    }
  }
  return statistics;
}

}  // namespace morphvq
