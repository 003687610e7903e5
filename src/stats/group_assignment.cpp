#include "morphvq/stats/group_assignment.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "morphvq/stats/cross_validation.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

VectorD group_sizes(const Indices& labels) {
  VectorD sizes = VectorD::Zero(label_count(labels));
  for (const int label : labels) sizes[label] += 1;
  return sizes;
}

/// Gives the logarithms of the probabilities under equal priors, less the largest of each row.
Classifier log_discriminant(const MatrixD& members, const Indices& labels) {
  const LeadingComponents features(members);
  return [features, lda = fit_lda(features(members), labels),
          sizes = group_sizes(labels)](const MatrixD& rows) {
    MatrixD logs = lda(features(rows));
    for (Index i = 0; i < logs.rows(); ++i) {
      for (Index k = 0; k < logs.cols(); ++k) {
        logs(i, k) = std::log(std::max(logs(i, k), std::numeric_limits<double>::min()) / sizes[k]);
      }
      logs.row(i).array() -= logs.row(i).maxCoeff();
    }
    return logs;
  };
}

MatrixD held_out_logs(const MatrixD& members, const Indices& labels, std::uint64_t seed) {
  const Indices folds = stratified_folds(labels, first_indices(members.rows()), seed);
  MatrixD logs(members.rows(), label_count(labels));
  for (const Indices& held_out : members_of(folds)) {
    Indices known = first_indices(members.rows());
    std::erase_if(known, [&](int row) { return folds[row] == folds[held_out.front()]; });
    const MatrixD fold = log_discriminant(pick_rows(members, known),
                                          pick(labels, known))(pick_rows(members, held_out));
    for (Index i = 0; i < fold.rows(); ++i) logs.row(held_out[i]) = fold.row(i);
  }
  return logs;
}

MatrixD tempered(const MatrixD& logs, double power, double doubt) {
  MatrixD probabilities = (power * logs).array().exp();
  for (auto row : probabilities.rowwise()) row *= (1 - doubt) / row.sum();
  return probabilities.array() + doubt / static_cast<double>(logs.cols());
}

}  // namespace

GroupProbabilities::GroupProbabilities(const MatrixD& members, const Indices& labels,
                                       std::uint64_t seed)
    : discriminant_(log_discriminant(members, labels)),
      doubt_(1 / static_cast<double>(members.rows() + 2)) {
  constexpr int powers_tried = 32;
  constexpr double ratio = 0.8;
  const MatrixD logs = held_out_logs(members, labels, seed);
  double best_likelihood = -std::numeric_limits<double>::infinity();
  for (int step = 0; step < powers_tried; ++step) {
    const double power = std::pow(ratio, step);
    const MatrixD probabilities = tempered(logs, power, doubt_);
    double likelihood = 0;
    for (Index i = 0; i < logs.rows(); ++i) likelihood += std::log(probabilities(i, labels[i]));
    if (likelihood <= best_likelihood) continue;
    best_likelihood = likelihood;
    power_ = power;
  }
  const Indices predicted = largest_columns(logs);
  for (Index i = 0; i < logs.rows(); ++i) accuracy_ += predicted[i] == labels[i] ? 1 : 0;
  accuracy_ /= static_cast<double>(logs.rows());
}

MatrixD GroupProbabilities::operator()(const MatrixD& rows) const {
  return tempered(discriminant_(rows), power_, doubt_);
}

GroupTypicality::GroupTypicality(const MatrixD& members, const VectorD& remainders,
                                 const Indices& labels)
    : means_(means_by(labels, members)),
      sizes_(group_sizes(labels)),
      squares_(VectorD::Zero(sizes_.size())) {
  mean_remainders_ = means_by(labels, remainders.cwiseAbs2()).col(0).cwiseQuotient(sizes_);
  for (Index i = 0; i < members.rows(); ++i) {
    const int group = labels[i];
    const double size = sizes_[group];
    const double square = (members.row(i) - means_.row(group)).squaredNorm() +
                          (1 - 2 / size) * remainders[i] * remainders[i] + mean_remainders_[group];
    squares_[group] += square;
    held_out_.push_back(square * size / (size - 1));
  }
  for (Index i = 0; i < members.rows(); ++i) held_out_[i] /= spread(labels[i], held_out_[i], 1);
  std::ranges::sort(held_out_);
}

double GroupTypicality::spread(int group, double square, int leaving) const {
  constexpr double prior_degrees = 4;
  constexpr double least_spread = 1e-30;
  const double degrees = sizes_.sum() - static_cast<double>(sizes_.size()) - leaving;
  const double pooled = (squares_.sum() - square) / degrees;
  return std::max(least_spread, (squares_[group] - square + prior_degrees * pooled) /
                                    (sizes_[group] - 1 - leaving + prior_degrees));
}

double GroupTypicality::operator()(const VectorD& row, double remainder, int group) const {
  const double square = (row.transpose() - means_.row(group)).squaredNorm() +
                        remainder * remainder + mean_remainders_[group];
  const double ratio = square * sizes_[group] / (sizes_[group] + 1) / spread(group, 0, 0);
  const auto as_far = held_out_.end() - std::ranges::lower_bound(held_out_, ratio);
  return static_cast<double>(as_far + 1) * least();
}

}  // namespace morphvq
