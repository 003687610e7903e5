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

  /// (specimens, any): orthonormal columns, each of mean zero, that span the covariates among these
  /// specimens. There are none for covariates that do not vary there.
  [[nodiscard]] Matrix basis(const Indices& specimens) const;

  /// Where two groups do not overlap in a covariate, its effect cannot be told from theirs.
  void caution_about_gaps(Findings& findings) const;

 private:
  const Study& study_;
  std::vector<std::string> names_;
};

}  // namespace morphvq
