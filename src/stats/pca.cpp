#include "morphvq/stats/pca.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/base/dense.hpp"
#include "morphvq/base/double_products.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

MatrixD centred(const MatrixD& variables) {
  return variables.rowwise() - variables.colwise().mean();
}

/// Turns each axis so that the largest magnitude in `deciding`, some rows of the scores, is
/// positive.
void orient_axes(MatrixD& scores, const MatrixD& deciding) {
  for (Index c = 0; c < scores.cols(); ++c) {
    if (-deciding.col(c).minCoeff() > deciding.col(c).maxCoeff()) scores.col(c) *= -1;
  }
}

/// A whole orthonormal basis as columns, by falling sum of squares of the rows along them.
MatrixD axes_of(const MatrixD& rows) {
  return symmetric_eigen(row_gram(rows.transpose())).vectors.rowwise().reverse();
}

}  // namespace

PrincipalComponents principal_components(const MatrixD& variables) {
  const MatrixD X = centred(variables);
  const Index count = std::min(X.rows() - 1, X.cols());
  // Either Gram matrix has the same eigenvalues, so take the smaller.
  const bool by_rows = X.rows() <= X.cols();
  const SymmetricEigen eigen = symmetric_eigen(by_rows ? row_gram(X) : row_gram(X.transpose()));
  const VectorD squares = eigen.values.tail(count).reverse().cwiseMax(0);
  const MatrixD vectors = eigen.vectors.rightCols(count).rowwise().reverse();
  PrincipalComponents result{
      by_rows ? MatrixD(vectors * squares.cwiseSqrt().asDiagonal()) : times(X, vectors),
      squares / static_cast<double>(X.rows() - 1)};
  orient_axes(result.scores, result.scores);
  return result;
}

PrincipalComponents principal_components(const MatrixD& variables, const Indices& reference_rows) {
  if (std::ssize(reference_rows) == variables.rows()) return principal_components(variables);
  // Fewer columns than rows, so that whole bases are affordable.
  MatrixD scores =
      variables.cols() < variables.rows() ? variables : principal_components(variables).scores;
  const auto reference = [&] { return pick_rows(scores, reference_rows); };
  scores.rowwise() -= reference().colwise().mean().eval();
  scores = times(scores, axes_of(reference()));
  orient_axes(scores, reference());

  const Index degrees = std::ssize(reference_rows) - 1;
  VectorD variances = reference().colwise().squaredNorm() / static_cast<double>(degrees);
  if (const Index further = scores.cols() - degrees; further > 0) {
    MatrixD outside = times(scores.rightCols(further), axes_of(scores.rightCols(further)));
    orient_axes(outside, outside);
    scores.rightCols(further) = outside;
    variances.tail(further).setZero();
  }
  return {scores, variances};
}

Index components_for_most_variance(const VectorD& variances) {
  constexpr double most = 0.95;
  const double wanted = most * variances.sum();
  Index count = 1;
  for (double held = variances[0]; held < wanted; ++count) held += variances[count];
  return count;
}

MatrixD join_at_equal_variance(const PrincipalComponents& left, const PrincipalComponents& right) {
  const auto scaled = [](const PrincipalComponents& components) -> MatrixD {
    const double total = components.variances.sum();
    return components.scores / (total > 0 ? std::sqrt(total) : 1);
  };
  MatrixD joined(left.scores.rows(), left.scores.cols() + right.scores.cols());
  joined << scaled(left), scaled(right);
  return joined;
}

}  // namespace morphvq
