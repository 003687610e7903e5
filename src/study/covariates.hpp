#pragma once
#include "morphvq/study/study.hpp"

namespace morphvq {

/// The numbers that the model fits before the groups, as `size` in "size + species". Those that a
/// specimen of a group lacks are left out.
class PriorCovariates {
 public:
  explicit PriorCovariates(const Study& study);

  /// " beyond what size and age explain", or "" if there are none.
  [[nodiscard]] std::string proviso() const;

  /// The residuals of each column's regression on the covariates, among these specimens alone.
  /// `measures` has a row for each, and comes back unchanged if there are no covariates.
  [[nodiscard]] Matrix removed_from(Matrix measures, const Indices& specimens) const;

  /// Where two groups do not overlap in a covariate, its effect cannot be told from theirs.
  void caution_about_gaps(Findings& findings) const;

 private:
  const Study& study_;
  std::vector<std::string> names_;
};

}  // namespace morphvq
