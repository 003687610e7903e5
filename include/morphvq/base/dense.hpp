#pragma once
#include "kernels/cpu/cpu_device.hpp"
#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// A B, Aᵀ B and A Bᵀ on the host's vector units, many times faster than Eigen's portable product.
[[nodiscard]] Matrix product(const MatrixView& A, const MatrixView& B);
[[nodiscard]] Matrix transposed_product(const MatrixView& A, const MatrixView& B);
[[nodiscard]] Matrix product_transposed(const MatrixView& A, const MatrixView& B);

/// A Aᵀ in double precision.
[[nodiscard]] MatrixD row_gram(const MatrixD& A);

/// Eigenvalues in rising order; eigenvectors are the columns.
struct SymmetricEigen {
  VectorD values;
  MatrixD vectors;
};
[[nodiscard]] SymmetricEigen symmetric_eigen(const MatrixD& A,
                                             kernels::Device& device = kernels::cpu_device());

/// An R with Rᵀ G R = I: it makes vectors whose Gram matrix is G orthonormal. Directions that are
/// lost in single precision are magnified only so far.
[[nodiscard]] MatrixD whitening(const MatrixD& G, kernels::Device& device = kernels::cpu_device());

/// X with A X = B, for a symmetric positive definite A. Throws std::runtime_error for any other.
[[nodiscard]] MatrixD solve_positive_definite(const MatrixD& A, const MatrixD& B);

/// The orthogonal matrix nearest to M, which may reflect. For M = Bᵀ A it minimises ‖B R − A‖.
[[nodiscard]] Eigen::Matrix3d nearest_orthogonal(const Eigen::Matrix3d& M);
/// The same among rotations.
[[nodiscard]] Eigen::Matrix3d nearest_rotation(const Eigen::Matrix3d& M);

/// Keeps the BLAS on its calling thread, since our own threads already fill the cores.
void use_serial_blas();

}  // namespace morphvq
