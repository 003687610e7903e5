#include "morphvq/stats/classifiers.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/base/dense.hpp"
#include "morphvq/base/double_products.hpp"
#include "morphvq/stats/kmeans.hpp"
#include "morphvq/stats/labels.hpp"
#include "morphvq/stats/logistic.hpp"
#include "morphvq/stats/pca.hpp"

namespace morphvq {
namespace {

/// Keeps the variances of identical rows from zero. Features have a mean variance of one.
constexpr double least_variance = 1e-9;

MatrixD softmax_of_rows(MatrixD scores) {
  for (auto row : scores.rowwise()) {
    row = (row.array() - row.maxCoeff()).exp();
    row /= row.sum();
  }
  return scores;
}

VectorD log_priors(const Indices& labels) {
  VectorD counts = VectorD::Zero(label_count(labels));
  for (const int label : labels) counts[label] += 1;
  return (counts / counts.sum()).array().log();
}

/// softmax(x Wᵀ + b), for W of (classes, features).
Classifier linear_classifier(MatrixD W, VectorD b) {
  return [W = std::move(W), b = std::move(b)](const MatrixD& features) {
    return softmax_of_rows(times_transposed(features, W).rowwise() + b.transpose());
  };
}

Classifier fit_logistic(const MatrixD& features, const Indices& labels) {
  const MatrixD W = logistic_weights(features, labels);
  return linear_classifier(W.leftCols(features.cols()), W.rightCols(1));
}

/// The covariance of centred rows, drawn towards a multiple of the identity by the share that its
/// sampling error has of its distance from there.
MatrixD shrunk_covariance(const MatrixD& residuals) {
  const auto n = static_cast<double>(residuals.rows());
  const auto d = static_cast<double>(residuals.cols());
  MatrixD S = transposed_times(residuals, residuals) / n;
  const double mean_variance = S.trace() / d;
  const double distance = S.squaredNorm() - d * mean_variance * mean_variance;
  const double error = (residuals.rowwise().squaredNorm().squaredNorm() / n - S.squaredNorm()) / n;
  const double share = std::max(error, 0.0) < distance ? std::max(error, 0.0) / distance : 1;
  S *= 1 - share;
  S.diagonal().array() += share * mean_variance + least_variance;
  return S;
}

Classifier fit_naive_bayes(const MatrixD& features, const Indices& labels) {
  const MatrixD variances =
      means_by(labels, centred_by(labels, features).cwiseAbs2()).array() + least_variance;
  const VectorD offsets = log_priors(labels) - variances.array().log().matrix().rowwise().sum() / 2;
  return [means = means_by(labels, features), precisions = MatrixD(variances.cwiseInverse()),
          offsets](const MatrixD& rows) {
    MatrixD scores(rows.rows(), means.rows());
    for (Index i = 0; i < scores.rows(); ++i) {
      for (Index k = 0; k < scores.cols(); ++k) {
        scores(i, k) =
            offsets[k] - (rows.row(i) - means.row(k)).cwiseAbs2().dot(precisions.row(k)) / 2;
      }
    }
    return softmax_of_rows(std::move(scores));
  };
}

Classifier fit_cluster_votes(const MatrixD& centres, const Indices& clusters,
                             const Indices& labels) {
  MatrixD votes = MatrixD::Zero(centres.rows(), label_count(labels));
  for (std::size_t row = 0; row < labels.size(); ++row) votes(clusters[row], labels[row]) += 1;
  for (auto row : votes.rowwise()) row /= row.sum();
  return [centres, votes](const MatrixD& rows) {
    return pick_rows(votes, nearest_centres(rows, centres));
  };
}

}  // namespace

Classifier fit_lda(const MatrixD& features, const Indices& labels) {
  const MatrixD means = means_by(labels, features);
  const MatrixD W =
      solve_positive_definite(shrunk_covariance(centred_by(labels, features)), means.transpose())
          .transpose();
  return linear_classifier(W, log_priors(labels) - W.cwiseProduct(means).rowwise().sum() / 2);
}

LeadingComponents::LeadingComponents(const MatrixD& rows)
    : centre_(means_by(Indices(rows.rows(), 0), rows)) {
  const MatrixD X = rows.rowwise() - centre_;
  // Either Gram matrix has the same eigenvalues, so take the smaller.
  const bool by_rows = X.rows() <= X.cols();
  const SymmetricEigen eigen = symmetric_eigen(by_rows ? row_gram(X) : transposed_times(X, X));
  const VectorD variances = eigen.values.reverse().cwiseMax(0) / (X.rows() - 1);
  if (variances[0] == 0) {
    axes_.setZero(rows.cols(), 1);
    return;
  }
  const Index count = components_for_most_variance(variances);
  axes_ = eigen.vectors.rightCols(count).rowwise().reverse();
  if (by_rows) axes_ = transposed_times(X, axes_).colwise().normalized();
  axes_ /= std::sqrt(variances.head(count).mean());
}

MatrixD LeadingComponents::operator()(const MatrixD& rows) const {
  return times(rows.rowwise() - centre_, axes_);
}

ClassifierTrainer::ClassifierTrainer(MatrixD features, int classes, std::uint64_t seed)
    : features_(std::move(features)), classes_(classes) {
  const MatrixD centres = kmeans_centres(features_, classes, Random(seed, "k-means"));
  const Indices nearest = nearest_centres(features_, centres);
  // A centre without members would have nobody to vote.
  centres_ = pick_rows(centres, distinct_labels(nearest));
  clusters_ = labels_of(nearest);
}

Classifier ClassifierTrainer::fit(ClassifierKind kind, const Indices& labels) const {
  const Indices gapless = labels_of(labels);
  Classifier fitted;
  switch (kind) {
    case ClassifierKind::logistic:
      fitted = fit_logistic(features_, gapless);
      break;
    case ClassifierKind::lda:
      fitted = fit_lda(features_, gapless);
      break;
    case ClassifierKind::naive_bayes:
      fitted = fit_naive_bayes(features_, gapless);
      break;
    case ClassifierKind::kmeans:
      fitted = fit_cluster_votes(centres_, clusters_, gapless);
      break;
  }
  return [fitted = std::move(fitted), present = distinct_labels(labels),
          classes = classes_](const MatrixD& rows) {
    const MatrixD some = fitted(rows);
    MatrixD all = MatrixD::Zero(rows.rows(), classes);
    for (Index k = 0; k < some.cols(); ++k) all.col(present[k]) = some.col(k);
    return all;
  };
}

}  // namespace morphvq
