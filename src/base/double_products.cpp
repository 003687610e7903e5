#include "morphvq/base/double_products.hpp"

#include <cblas.h>

namespace morphvq {
namespace {

MatrixD blas_product(const MatrixViewD& A, CBLAS_TRANSPOSE a, const MatrixViewD& B,
                     CBLAS_TRANSPOSE b) {
  const auto rows = static_cast<int>(a == CblasTrans ? A.cols() : A.rows());
  const auto depth = static_cast<int>(a == CblasTrans ? A.rows() : A.cols());
  const auto columns = static_cast<int>(b == CblasTrans ? B.rows() : B.cols());
  // The BLAS refuses the zero strides of empty matrices.
  if (A.size() == 0 || B.size() == 0) return MatrixD::Zero(rows, columns);
  MatrixD C(rows, columns);
  cblas_dgemm(CblasRowMajor, a, b, rows, columns, depth, 1, A.data(),
              static_cast<int>(A.outerStride()), B.data(), static_cast<int>(B.outerStride()), 0,
              C.data(), columns);
  return C;
}

}  // namespace

MatrixD times(const MatrixViewD& A, const MatrixViewD& B) {
  return blas_product(A, CblasNoTrans, B, CblasNoTrans);
}

MatrixD transposed_times(const MatrixViewD& A, const MatrixViewD& B) {
  return blas_product(A, CblasTrans, B, CblasNoTrans);
}

MatrixD times_transposed(const MatrixViewD& A, const MatrixViewD& B) {
  return blas_product(A, CblasNoTrans, B, CblasTrans);
}

}  // namespace morphvq
