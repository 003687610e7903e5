#pragma once
#include "morphvq/latent/consistency_operator.hpp"

namespace morphvq {

/// Σ A_iᵀ B_i over all shapes, from each rank's own: one allreduce.
[[nodiscard]] MatrixD block_inner_product(const Communicator& comm, const ShapeTable<Matrix>& A,
                                          const ShapeTable<Matrix>& B);

/// Replaces each of this rank's A_i by A_i R.
void rotate_block(const Communicator& comm, ShapeTable<Matrix>& A, const MatrixD& R);

/// Turns `block` into the operator's lowest eigenvectors, by subspace iteration with a Chebyshev
/// filter (Zhou et al. 2006). The first `wanted` reach a residual of `tolerance`; further vectors
/// speed that up. Returns the eigenvalues. Throws std::runtime_error if it does not converge.
VectorD lowest_eigenvectors(const Communicator& comm, const ConsistencyOperator& W,
                            ShapeTable<Matrix>& block, int wanted, double tolerance);

}  // namespace morphvq
