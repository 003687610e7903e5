#include "morphvq/mesh/eigenbasis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "lanczos.hpp"
#include "morphvq/mesh/laplacian.hpp"
#include "sparse_cholesky.hpp"

namespace morphvq {
namespace {

/// Makes the Laplacian definite. At unit area the k-th eigenvalue is about 4π k, far above it.
constexpr double spectral_shift = 4;

/// A diagonal entry is a mean of eigenvalues, so the median entry lies amid the spectrum.
double typical_eigenvalue(const Eigen::SparseMatrix<double>& A) {
  VectorD diagonal = A.diagonal();
  const Index middle = diagonal.size() / 2;
  std::nth_element(diagonal.begin(), diagonal.begin() + middle, diagonal.end());
  return diagonal[middle];
}

}  // namespace

Eigenbasis eigenbasis(const TriangleMesh& mesh, int count) {
  const auto n = static_cast<int>(mesh.vertices.rows());
  if (count < 1 || count > n) {
    throw std::invalid_argument(fmt::format("{} vertices cannot have {} eigenvectors", n, count));
  }
  const VectorD mass = lumped_mass(mesh);
  if (!(mass.array() > 0).all()) {
    throw std::invalid_argument("an eigenbasis needs some area at every vertex");
  }
  // A = area · M^(−1/2) L M^(−1/2) + shift is symmetric and has no units. The wanted eigenvectors
  // M^(1/2) φ belong to the largest eigenvalues of A⁻¹ − centre.
  const double area = mass.sum();
  const VectorD scale = mass.cwiseSqrt().cwiseInverse();
  Eigen::SparseMatrix<double> A =
      scale.asDiagonal() * (area * cotan_laplacian(mesh)) * scale.asDiagonal();
  A.diagonal().array() += spectral_shift;
  const SparseCholesky factor(A);
  const double centre = 1 / typical_eigenvalue(A);
  const Eigenpairs pairs = largest_eigenpairs(
      [&](Eigen::Map<const VectorD> x, Eigen::Map<VectorD> y) {
        y = x;
        factor.solve_in_place(y);
        y -= centre * x;
      },
      n, count);

  const VectorD values = ((pairs.values.array() + centre).inverse() - spectral_shift).max(0) / area;
  Eigenbasis basis{values.cast<float>(), Matrix(n, count)};
  for (int vertex = 0; vertex < n; ++vertex) {
    basis.vectors.row(vertex) =
        (scale[vertex] * pairs.vectors.row(factor.order()[vertex])).cast<float>();
  }
  return basis;
}

}  // namespace morphvq
