#pragma once
#include "morphvq/base/dense.hpp"
#include "morphvq/latent/consistency_operator.hpp"

namespace morphvq {

/// Eigenvalues, rising, and the R with Rᵀ G R = I that makes Rᵀ A R diagonal. The root solves on
/// its device and tells the others, so that all ranks rotate alike whatever devices they have.
[[nodiscard]] SymmetricEigen shared_eigenproblem(const BlockSpace& space, const MatrixD& A,
                                                 const MatrixD& G);

/// Turns `block` into the operator's lowest eigenvectors, by subspace iteration with a Chebyshev
/// filter (Zhou et al. 2006). The first `wanted` reach a residual of `tolerance`; further vectors
/// speed that up. Returns the eigenvalues. Throws std::runtime_error if it does not converge.
///
/// `block` holds (size, vectors) for each of this rank's shapes. It stays on the device throughout.
VectorD lowest_eigenvectors(const ConsistencyOperator& W, ShapeTable<Matrix>& block, int wanted,
                            double tolerance);

}  // namespace morphvq
