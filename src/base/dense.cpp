#include "morphvq/base/dense.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <Eigen/SVD>
#include <stdexcept>

#include <cblas.h>

namespace morphvq {
namespace {

kernels::Operand operand(const MatrixView& M) {
  return {M.data(), static_cast<int>(M.outerStride())};
}

Matrix multiply(kernels::Operand A, kernels::Operand B, Index rows, Index columns, Index depth) {
  Matrix C(rows, columns);
  kernels::cpu_device().gemm({.rows = static_cast<int>(rows),
                              .columns = static_cast<int>(columns),
                              .depth = static_cast<int>(depth),
                              .a = A,
                              .b = B,
                              .c = C.data(),
                              .c_stride = static_cast<int>(columns)});
  return C;
}

}  // namespace

Matrix product(const MatrixView& A, const MatrixView& B) {
  return multiply(operand(A), operand(B), A.rows(), B.cols(), A.cols());
}

Matrix transposed_product(const MatrixView& A, const MatrixView& B) {
  return multiply(operand(A).transpose(), operand(B), A.cols(), B.cols(), A.rows());
}

Matrix product_transposed(const MatrixView& A, const MatrixView& B) {
  return multiply(operand(A), operand(B).transpose(), A.rows(), B.rows(), A.cols());
}

MatrixD row_gram(const MatrixD& A) {
  const auto n = static_cast<int>(A.rows());
  const auto depth = static_cast<int>(A.cols());
  MatrixD gram = MatrixD::Zero(n, n);
  cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, n, depth, 1, A.data(), depth, 0, gram.data(),
              n);
  return gram.selfadjointView<Eigen::Lower>();
}

SymmetricEigen symmetric_eigen(const MatrixD& A, kernels::Device& device) {
  Eigen::MatrixXd columns = A;
  VectorD values(A.rows());
  if (!device.symmetric_eigen(std::span(columns.data(), columns.size()),
                              std::span(values.data(), values.size()))) {
    throw std::runtime_error("a dense eigenproblem did not converge, or held non-finite numbers");
  }
  return {values, columns};
}

MatrixD whitening(const MatrixD& G, kernels::Device& device) {
  constexpr double rounding = 1e-7;
  const VectorD scales = G.diagonal().cwiseSqrt().cwiseInverse();
  const SymmetricEigen eigen =
      symmetric_eigen(scales.asDiagonal() * G * scales.asDiagonal(), device);
  return scales.asDiagonal() * eigen.vectors *
         eigen.values.cwiseMax(rounding).cwiseSqrt().cwiseInverse().asDiagonal();
}

MatrixD solve_positive_definite(const MatrixD& A, const MatrixD& B) {
  const Eigen::LLT<MatrixD> factor(A);
  if (factor.info() != Eigen::Success) {
    throw std::runtime_error("a least-squares system is not positive definite");
  }
  return factor.solve(B);
}

Eigen::Matrix3d nearest_orthogonal(const Eigen::Matrix3d& M) {
  const Eigen::JacobiSVD<Eigen::Matrix3d> svd(M, Eigen::ComputeFullU | Eigen::ComputeFullV);
  return svd.matrixU() * svd.matrixV().transpose();
}

Eigen::Matrix3d nearest_rotation(const Eigen::Matrix3d& M) {
  const Eigen::JacobiSVD<Eigen::Matrix3d> svd(M, Eigen::ComputeFullU | Eigen::ComputeFullV);
  Eigen::Matrix3d U = svd.matrixU();
  if (U.determinant() * svd.matrixV().determinant() < 0) U.col(2) *= -1;
  return U * svd.matrixV().transpose();
}

void use_serial_blas() { openblas_set_num_threads(1); }

}  // namespace morphvq
