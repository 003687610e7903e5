#include "morphvq/mesh/eigenbasis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "lanczos.hpp"
#include "morphvq/base/random.hpp"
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

/// Rounding moves the eigenvalues at unit area by about ε tr L, which slivers can make as large as
/// the lowest of them. The solver would then converge, to a wrong answer.
void check_rounding(const Eigen::SparseMatrix<double>& L) {
  constexpr double most_error = 0.01;
  if (!(std::numeric_limits<double>::epsilon() * L.diagonal().sum() < most_error)) {
    throw std::runtime_error("its triangles are too thin to give eigenvectors");
  }
}

/// The largest pairs of the two sets, as many as the first has, falling.
Eigenpairs largest_of_both(const Eigenpairs& first, const Eigenpairs& second) {
  const Index count = first.values.size();
  Eigenpairs merged = first;
  Index i = 0;
  Index j = 0;
  for (Index k = 0; k < count; ++k) {
    const bool from_second = j < second.values.size() && second.values[j] > first.values[i];
    merged.values[k] = from_second ? second.values[j] : first.values[i];
    merged.vectors.col(k) = from_second ? second.vectors.col(j++) : first.vectors.col(i++);
  }
  return merged;
}

/// The largest eigenpairs of A⁻¹ apart from those `known`, with rows in the factor's order.
Eigenpairs inverse_eigenpairs(const SparseCholesky& factor, double centre, const Eigenpairs& known,
                              int count, Random& random) {
  const auto apply = [&](const Eigen::Map<const VectorD>& x, Eigen::Map<VectorD> y) {
    y = x;
    factor.solve_in_place(y);
    y -= centre * x;
    for (Index k = 0; k < known.values.size(); ++k) {
      y -= known.values[k] * known.vectors.col(k).dot(x) * known.vectors.col(k);
    }
  };
  const VectorD start =
      VectorD::NullaryExpr(factor.order().size(), [&] { return random.uniform(-1, 1); });
  Eigenpairs pairs = largest_eigenpairs(apply, start, count);
  pairs.values.array() += centre;
  return pairs;
}

/// The solver's own residuals are estimates, which hold only while its basis stays orthogonal. One
/// random combination of the vectors shows a fault in any of them.
void check_inverse_eigenpairs(const SparseCholesky& factor, const Eigenpairs& pairs,
                              Random& random) {
  constexpr double tolerance = 1e-3;
  const VectorD weights =
      VectorD::NullaryExpr(pairs.values.size(), [&] { return random.uniform(0.5, 1); });
  const VectorD combined = pairs.vectors * weights;
  VectorD image = pairs.vectors * weights.cwiseQuotient(pairs.values);
  factor.solve_in_place(image);
  const double error =
      (image - combined).norm() + (pairs.vectors.transpose() * combined - weights).norm();
  if (!(error < tolerance * weights.norm())) {
    throw std::runtime_error(
        fmt::format("its eigenvectors did not converge (error {:.2g})", error));
  }
}

/// Shift and invert, for a positive definite A. A symmetric mesh has repeated eigenvalues, of which
/// one iteration may miss some, so they are counted independently and sought until all are found.
Eigenpairs lowest_eigenpairs(const Eigen::SparseMatrix<double>& A, int count) {
  const SparseCholesky factor(A);
  const double centre = 1 / typical_eigenvalue(A);
  Random random(0, "eigenbasis");
  Eigenpairs pairs = inverse_eigenpairs(factor, centre, {}, count, random);
  while (true) {
    const double cutoff = (1 + 1e-6) * pairs.values[count - 1];
    const Index missing =
        eigenvalues_below(A, 1 / cutoff) - (pairs.values.array() > cutoff).count();
    if (missing <= 0) break;
    const auto wanted = static_cast<int>(std::min<Index>(missing, count));
    const Eigenpairs more = inverse_eigenpairs(factor, centre, pairs, wanted, random);
    // Nothing new from a fresh start: rounding misled the count.
    if (more.values[0] <= cutoff) break;
    pairs = largest_of_both(pairs, more);
  }
  check_inverse_eigenpairs(factor, pairs, random);
  return {pairs.values.cwiseInverse(), pairs.vectors(factor.order(), Eigen::all)};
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
  // A = area · M^(−1/2) L M^(−1/2) + shift is symmetric and has no units. Its eigenvectors are
  // M^(1/2) φ.
  const double area = mass.sum();
  const VectorD scale = mass.cwiseSqrt().cwiseInverse();
  const Eigen::SparseMatrix<double> L = cotan_laplacian(mesh);
  check_rounding(L);
  Eigen::SparseMatrix<double> A = scale.asDiagonal() * (area * L) * scale.asDiagonal();
  A.diagonal().array() += spectral_shift;
  const Eigenpairs pairs = lowest_eigenpairs(A, count);
  const VectorD values = (pairs.values.array() - spectral_shift).max(0) / area;
  return {values.cast<float>(), (scale.asDiagonal() * pairs.vectors).cast<float>()};
}

}  // namespace morphvq
