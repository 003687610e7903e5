#pragma once
#include "morphvq/base/matrix.hpp"

// How a shape differs from the limit shape, as (m, m) operators on latent functions (Rustamov et
// al. 2013; Huang et al. 2019). Both are the identity for the limit shape itself.
namespace morphvq {

/// Yᵀ Y: sees where area has grown or shrunk.
[[nodiscard]] Matrix area_difference(const Matrix& latent_basis);

/// Λ_0⁺ Yᵀ Λ Y: sees where angles have changed. The constant function's row is zero.
[[nodiscard]] Matrix conformal_difference(const Matrix& latent_basis, const Vector& eigenvalues,
                                          const Vector& latent_spectrum);

}  // namespace morphvq
