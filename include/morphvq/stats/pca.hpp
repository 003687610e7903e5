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

/// The same with the centre and the leading axes of the reference rows alone, two or more, onto
/// which the others are projected. Further components hold what lies outside the span of the
/// reference, so distances stay exact. Variances are those of the reference: zero on the further
/// components.
[[nodiscard]] PrincipalComponents principal_components(const MatrixD& variables,
                                                       const Indices& reference_rows);

/// How many of the leading components it takes to hold 95% of the variance; at least one.
[[nodiscard]] Index components_for_most_variance(const VectorD& variances);

/// Two sets of scores side by side, each scaled to a total variance of one.
[[nodiscard]] MatrixD join_at_equal_variance(const PrincipalComponents& left,
                                             const PrincipalComponents& right);

}  // namespace morphvq
