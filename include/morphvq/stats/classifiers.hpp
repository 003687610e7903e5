#pragma once
#include <array>
#include <cstdint>
#include <functional>

#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// The leading principal components of some rows that hold 95% of their variance, scaled together
/// to a mean variance of one.
class LeadingComponents {
 public:
  /// Of two rows or more.
  explicit LeadingComponents(const MatrixD& rows);

  /// The features of any rows of the same variables.
  [[nodiscard]] MatrixD operator()(const MatrixD& rows) const;

 private:
  Eigen::RowVectorXd centre_;
  MatrixD axes_;  ///< (variables, features)
};

enum class ClassifierKind {
  logistic,     ///< Multinomial, with the penalty ½‖W‖² on all but the intercepts.
  lda,          ///< With the pooled covariance shrunk as by Ledoit and Wolf 2004.
  naive_bayes,  ///< Gaussian.
  kmeans,       ///< A cluster for each class, found without labels; its members then vote.
};
/// In the order of ClassifierKind.
inline constexpr std::array classifier_names{"logistic", "lda", "naive_bayes", "kmeans"};

/// From features (rows, features) to the probability of each class (rows, classes).
using Classifier = std::function<MatrixD(const MatrixD&)>;

/// ClassifierKind::lda alone, for labels without gaps.
[[nodiscard]] Classifier fit_lda(const MatrixD& features, const Indices& labels);

/// Fits classifiers to one set of features under any labels, and keeps what labels do not change.
class ClassifierTrainer {
 public:
  ClassifierTrainer(MatrixD features, int classes, std::uint64_t seed);

  /// Priors are the classes' shares of the rows, so a class without rows is never predicted.
  [[nodiscard]] Classifier fit(ClassifierKind kind, const Indices& labels) const;

 private:
  MatrixD features_;
  int classes_;
  MatrixD centres_;   ///< Of the clusters.
  Indices clusters_;  ///< Of each row.
};

}  // namespace morphvq
