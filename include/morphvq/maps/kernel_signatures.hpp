#pragma once
#include "morphvq/mesh/eigenbasis.hpp"

// Descriptors that follow from the spectrum alone, and need no learning. Each is (vertices, count),
// with columns Σ_k g(λ_k) φ_k² / Σ_k g(λ_k) for a family of filters g, so each column has an
// integral of one. The surface must be in one piece, so that only the first eigenvalue is zero.
namespace morphvq {

/// HKS (Sun et al. 2009): g = exp(−t λ), for times that rise geometrically from 4 ln 10 over the
/// largest eigenvalue to 4 ln 10 over the second.
[[nodiscard]] Matrix heat_kernel_signature(const Eigenbasis& basis, int count);

/// WKS (Aubry et al. 2011): g is a Gaussian of log λ with a σ of 7 / count of that range. The
/// centres are evenly spaced, and stay 2 σ inside it; `count` must be above 28.
[[nodiscard]] Matrix wave_kernel_signature(const Eigenbasis& basis, int count);

/// Φᵀ M f for the first `size` eigenfunctions: (size, count), its columns scaled to one length and
/// the whole to unit norm.
[[nodiscard]] Matrix signature_coefficients(const Matrix& signature, const Eigenbasis& basis,
                                            const VectorD& mass, int size);

}  // namespace morphvq
