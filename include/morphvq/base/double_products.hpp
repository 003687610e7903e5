#pragma once
#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// A MatrixD, or a block of one, without a copy.
using MatrixViewD = Eigen::Ref<const MatrixD>;

/// A B, Aᵀ B and A Bᵀ in double precision, by the BLAS on the calling thread.
[[nodiscard]] MatrixD times(const MatrixViewD& A, const MatrixViewD& B);
[[nodiscard]] MatrixD transposed_times(const MatrixViewD& A, const MatrixViewD& B);
[[nodiscard]] MatrixD times_transposed(const MatrixViewD& A, const MatrixViewD& B);

}  // namespace morphvq
