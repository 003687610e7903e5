#include "morphvq/stats/pca.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/base/dense.hpp"

namespace morphvq {
namespace {

MatrixD centred(const MatrixD& variables) {
  return variables.rowwise() - variables.colwise().mean();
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
      by_rows ? MatrixD(vectors * squares.cwiseSqrt().asDiagonal()) : MatrixD(X * vectors),
      squares / static_cast<double>(X.rows() - 1)};
  for (auto scores : result.scores.colwise()) {
    if (-scores.minCoeff() > scores.maxCoeff()) scores *= -1;
  }
  return result;
}

MatrixD join_at_equal_variance(const MatrixD& left, const MatrixD& right) {
  MatrixD joined(left.rows(), left.cols() + right.cols());
  joined << centred(left).normalized(), centred(right).normalized();
  return std::sqrt(left.rows() - 1) * joined;
}

}  // namespace morphvq
