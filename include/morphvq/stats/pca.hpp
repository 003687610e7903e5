#pragma once
#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// All min(n − 1, p) principal components of n rows of p variables, so that distances between
/// scores are those between rows.
struct PrincipalComponents {
  MatrixD scores;     ///< (n, components); each column's largest magnitude is positive.
  VectorD variances;  ///< Falling.

  static void fields(auto& self, auto&& visit) {
    visit("scores", self.scores);
    visit("variances", self.variances);
  }
};

[[nodiscard]] PrincipalComponents principal_components(const MatrixD& variables);

/// Two sets of variables side by side, centred, each scaled to a total variance of one.
[[nodiscard]] MatrixD join_at_equal_variance(const MatrixD& left, const MatrixD& right);

}  // namespace morphvq
