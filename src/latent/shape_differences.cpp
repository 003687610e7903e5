#include "morphvq/latent/shape_differences.hpp"

#include "morphvq/base/dense.hpp"

namespace morphvq {

Matrix area_difference(const Matrix& latent_basis) {
  return transposed_product(latent_basis, latent_basis);
}

Matrix conformal_difference(const Matrix& latent_basis, const Vector& eigenvalues,
                            const Vector& latent_spectrum) {
  Vector inverse = latent_spectrum.cwiseInverse();
  inverse[0] = 0;
  const Matrix laplacian_Y = eigenvalues.head(latent_basis.rows()).asDiagonal() * latent_basis;
  return inverse.asDiagonal() * transposed_product(latent_basis, laplacian_Y);
}

}  // namespace morphvq
