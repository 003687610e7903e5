#pragma once
#include <map>
#include <vector>

#include "morphvq/base/matrix.hpp"

// Labels are numbers from 0, one for each row: its group, its individual or its fold.
namespace morphvq {

/// 0, 1, … count − 1.
[[nodiscard]] Indices first_indices(Index count);

/// The values at those positions.
template <class T>
[[nodiscard]] std::vector<T> pick(const std::vector<T>& values, const Indices& positions) {
  std::vector<T> picked(positions.size());
  for (std::size_t i = 0; i < picked.size(); ++i) picked[i] = values[positions[i]];
  return picked;
}

[[nodiscard]] MatrixD pick_rows(const MatrixD& rows, const Indices& positions);

/// Labels without gaps, equal where the values are, and in their order.
template <class T>
[[nodiscard]] Indices labels_of(const std::vector<T>& values) {
  std::map<T, int> numbers;
  for (const T& value : values) numbers.emplace(value, 0);
  int next = 0;
  for (auto& entry : numbers) entry.second = next++;
  Indices labels;
  labels.reserve(values.size());
  for (const T& value : values) labels.push_back(numbers.at(value));
  return labels;
}

/// The same for numbers, more quickly.
[[nodiscard]] Indices labels_of(const Indices& values);

/// Those that occur, rising.
[[nodiscard]] Indices distinct_labels(Indices labels);

/// A label for each pair of labels that occurs.
[[nodiscard]] Indices crossed(const Indices& first, const Indices& second);

/// One more than the largest.
[[nodiscard]] int label_count(const Indices& labels);

/// The rows of each label, rising.
[[nodiscard]] std::vector<Indices> members_of(const Indices& labels);

/// Row k is the mean of the rows labelled k, or zero if there are none.
[[nodiscard]] MatrixD means_by(const Indices& labels, const MatrixD& rows);

/// Each row less the mean of the rows with its label.
[[nodiscard]] MatrixD centred_by(const Indices& labels, MatrixD rows);

/// Each row less the mean of all.
[[nodiscard]] MatrixD about_mean(MatrixD rows);

/// The columns by falling variance.
[[nodiscard]] Indices columns_by_variance(const MatrixD& rows);

/// (rows, count): 1 where the row has that label.
[[nodiscard]] MatrixD indicators(const Indices& labels, int count);

/// The column of each row's largest value; the first, if several are.
[[nodiscard]] Indices largest_columns(const MatrixD& values);

}  // namespace morphvq
