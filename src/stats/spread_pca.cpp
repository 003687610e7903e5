#include "morphvq/stats/spread_pca.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>

#include "morphvq/base/dense.hpp"
#include "morphvq/base/double_products.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

/// body(first, size) for runs of 0 … count − 1 that are long enough for the BLAS, on all threads.
void for_each_panel(Index count, const std::function<void(Index, Index)>& body) {
  constexpr Index panel = 256;
  parallel_for((count + panel - 1) / panel,
               [&](int i) { body(i * panel, std::min(panel, count - i * panel)); });
}

void sum_over_ranks(const Communicator& comm, auto& array) {
  comm.sum(std::span(array.data(), array.size()));
}

/// Centres the rows on the reference, and returns its sums of squares and products.
MatrixD scatter_matrix(const Communicator& comm, MatrixD& rows, const SpreadRows& spread) {
  centre_on_reference(comm, rows, spread);
  const MatrixD reference = pick_rows(rows, spread.my_reference());
  MatrixD lower = MatrixD::Zero(rows.cols(), rows.cols());
  for_each_panel(rows.cols(), [&](Index first, Index size) {
    lower.block(first, 0, size, first + size) =
        transposed_times(reference.middleCols(first, size), reference.leftCols(first + size));
  });
  sum_over_ranks(comm, lower);
  return lower.selfadjointView<Eigen::Lower>();
}

/// With the axes, as columns, in place of the scores.
PrincipalComponents axes_of_scatter(const MatrixD& scatter, const SpreadRows& spread) {
  const SymmetricEigen eigen = symmetric_eigen(scatter);
  return {eigen.vectors.rowwise().reverse(),
          eigen.values.reverse().cwiseMax(0) / static_cast<double>(spread.reference.size() - 1)};
}

/// Each axis is turned so that the reference's largest magnitude on it is positive.
MatrixD scores_on_axes(const Communicator& comm, MatrixD rows, const MatrixD& axes,
                       const SpreadRows& spread) {
  for_each_panel(rows.rows(), [&](Index first, Index size) {
    rows.middleRows(first, size) = times(rows.middleRows(first, size), axes);
  });
  MatrixD reach = MatrixD::Zero(2, rows.cols());
  for (const int row : spread.my_reference()) {
    reach.row(0) = reach.row(0).cwiseMax(rows.row(row));
    reach.row(1) = reach.row(1).cwiseMax(-rows.row(row));
  }
  comm.max(std::span(reach.data(), reach.size()));
  const Eigen::RowVectorXd signs =
      1 - 2 * (reach.row(1).array() > reach.row(0).array()).cast<double>();
  rows.array().rowwise() *= signs.array();
  return rows;
}

}  // namespace

Indices SpreadRows::my_reference() const {
  Indices places;
  for (int place = 0; place < std::ssize(numbers); ++place) {
    if (std::ranges::binary_search(reference, numbers[place])) places.push_back(place);
  }
  return places;
}

MatrixD own_rows(const Communicator& comm, const SpreadRows& spread,
                 const std::function<VectorD(int)>& row) {
  const Index width = spread.numbers.empty() ? 0 : row(0).size();
  MatrixD rows(spread.numbers.size(), static_cast<Index>(comm.max(static_cast<double>(width))));
  parallel_for(spread.numbers.size(), [&](int i) {
    const VectorD values = row(i);
    if (values.size() != rows.cols()) throw std::logic_error("rows differ in length");
    rows.row(i) = values;
  });
  return rows;
}

MatrixD whole_table(const Communicator& comm, const MatrixD& rows, const SpreadRows& spread) {
  MatrixD whole = MatrixD::Zero(spread.count, rows.cols());
  whole(spread.numbers, Eigen::all) = rows;
  sum_over_ranks(comm, whole);
  return whole;
}

VectorD centre_on_reference(const Communicator& comm, MatrixD& rows, const SpreadRows& spread) {
  VectorD mean = VectorD::Zero(rows.cols());
  for (const int row : spread.my_reference()) mean += rows.row(row);
  sum_over_ranks(comm, mean);
  mean /= static_cast<double>(spread.reference.size());
  rows.rowwise() -= mean.transpose();
  return mean;
}

MatrixD summed_product(const Communicator& comm, const MatrixD& A, const MatrixD& B) {
  MatrixD sum(A.cols(), B.cols());
  for_each_panel(A.cols(), [&](Index first, Index size) {
    sum.middleRows(first, size) = transposed_times(A.middleCols(first, size), B);
  });
  sum_over_ranks(comm, sum);
  return sum;
}

std::vector<PrincipalComponents> principal_components(const Communicator& comm,
                                                      std::vector<MatrixD> tables,
                                                      const SpreadRows& spread) {
  const auto count = static_cast<int>(tables.size());
  const auto solver_of = [&](int table) { return table * comm.size() / count; };
  // A table that is not tall is smaller than its scatter matrix, and travels whole.
  const auto is_tall = [&](int table) {
    return std::ssize(spread.reference) > tables[table].cols();
  };
  std::vector<MatrixD> problems(count);
  for (int t = 0; t < count; ++t) {
    problems[t] =
        is_tall(t) ? scatter_matrix(comm, tables[t], spread) : whole_table(comm, tables[t], spread);
    if (solver_of(t) != comm.rank()) problems[t] = {};
  }
  std::vector<PrincipalComponents> results(count);
  parallel_for(count, [&](int t) {
    if (solver_of(t) != comm.rank()) return;
    results[t] = is_tall(t) ? axes_of_scatter(problems[t], spread)
                            : principal_components(problems[t], spread.reference);
    problems[t] = {};
  });
  for (int t = 0; t < count; ++t) {
    PrincipalComponents& result = results[t];
    result = comm.broadcast(result, solver_of(t));
    if (is_tall(t)) {
      result.scores = scores_on_axes(comm, std::move(tables[t]), result.scores, spread);
    } else {
      result.scores = pick_rows(result.scores, spread.numbers);
    }
  }
  return results;
}

}  // namespace morphvq
