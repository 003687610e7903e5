#include "morphvq/stats/labels.hpp"

#include <algorithm>
#include <numeric>

namespace morphvq {

Indices first_indices(Index count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

MatrixD pick_rows(const MatrixD& rows, const Indices& positions) {
  MatrixD picked(std::ssize(positions), rows.cols());
  for (Index i = 0; i < picked.rows(); ++i) picked.row(i) = rows.row(positions[i]);
  return picked;
}

Indices distinct_labels(Indices labels) {
  std::sort(labels.begin(), labels.end());
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  return labels;
}

Indices labels_of(const Indices& values) {
  const Indices distinct = distinct_labels(values);
  Indices labels(values.size());
  std::transform(values.begin(), values.end(), labels.begin(), [&](int value) {
    return std::lower_bound(distinct.begin(), distinct.end(), value) - distinct.begin();
  });
  return labels;
}

Indices crossed(const Indices& first, const Indices& second) {
  std::vector<std::pair<int, int>> pairs;
  pairs.reserve(first.size());
  for (std::size_t row = 0; row < first.size(); ++row) pairs.emplace_back(first[row], second[row]);
  return labels_of(pairs);
}

int label_count(const Indices& labels) {
  return labels.empty() ? 0 : *std::max_element(labels.begin(), labels.end()) + 1;
}

std::vector<Indices> members_of(const Indices& labels) {
  std::vector<Indices> members(label_count(labels));
  for (int row = 0; row < std::ssize(labels); ++row) members[labels[row]].push_back(row);
  return members;
}

MatrixD means_by(const Indices& labels, const MatrixD& rows) {
  MatrixD means = MatrixD::Zero(label_count(labels), rows.cols());
  VectorD counts = VectorD::Zero(means.rows());
  for (Index row = 0; row < rows.rows(); ++row) {
    means.row(labels[row]) += rows.row(row);
    counts[labels[row]] += 1;
  }
  for (Index k = 0; k < means.rows(); ++k) means.row(k) /= std::max(counts[k], 1.0);
  return means;
}

MatrixD centred_by(const Indices& labels, MatrixD rows) {
  const MatrixD means = means_by(labels, rows);
  for (Index row = 0; row < rows.rows(); ++row) rows.row(row) -= means.row(labels[row]);
  return rows;
}

MatrixD about_mean(MatrixD rows) {
  const Indices one_group(rows.rows(), 0);
  return centred_by(one_group, std::move(rows));
}

Indices columns_by_variance(const MatrixD& rows) {
  const Eigen::RowVectorXd mean = means_by(Indices(rows.rows(), 0), rows);
  Eigen::RowVectorXd squares = Eigen::RowVectorXd::Zero(rows.cols());
  for (const auto row : rows.rowwise()) squares += (row - mean).cwiseAbs2();
  Indices columns = first_indices(rows.cols());
  std::stable_sort(columns.begin(), columns.end(),
                   [&](int a, int b) { return squares[a] > squares[b]; });
  return columns;
}

MatrixD indicators(const Indices& labels, int count) {
  MatrixD matrix = MatrixD::Zero(std::ssize(labels), count);
  for (Index row = 0; row < matrix.rows(); ++row) matrix(row, labels[row]) = 1;
  return matrix;
}

Indices largest_columns(const MatrixD& values) {
  Indices columns(values.rows());
  for (Index row = 0; row < values.rows(); ++row) values.row(row).maxCoeff(&columns[row]);
  return columns;
}

}  // namespace morphvq
