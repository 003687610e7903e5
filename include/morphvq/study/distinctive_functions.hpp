#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"
#include "morphvq/study/vertex_tests.hpp"

// Weighted distinctive functions (after Huang et al. 2019): where on the surface the symmetric
// shape differences D of the specimens vary. With the leading positive eigenpairs (μ, α) of an
// operator E made from them, a vertex gets Σ μ f² for area, where f = Φ Y α, or Σ μ |∇f|² for
// angles, where f = Φ Y Λ_0^(−1/2) α.
namespace morphvq {

/// One kind of shape difference, ready to be painted.
struct Distortions {
  Matrix operators;  ///< (specimens, m²): each row a flattened D.
  /// (vertices · c, m): times α it gives f (c = 1), or both components of ∇f (c = 2).
  Matrix probes;
  Index vertices = 0;
};

/// D = Yᵀ Y. `differences` has a flattened area_difference() in each row, and `latent_functions` is
/// Φ Y: (vertices, m).
[[nodiscard]] Distortions area_distortions(Matrix differences, const Matrix& latent_functions);

/// D = Λ_0^(−1/2) Yᵀ Λ Y Λ_0^(−1/2) without the constant function, from conformal_difference().
[[nodiscard]] Distortions conformal_distortions(const Matrix& differences,
                                                const Matrix& latent_functions,
                                                const TriangleMesh& mesh, const Vector& spectrum);

/// For E = S, the sample variance of D over these rows.
[[nodiscard]] Vector distinctive_within(const Distortions& distortions, const Indices& rows);

/// For E = (D̄_0 − D̄_1)² − S_0 / n_0 − S_1 / n_1, between the rows labelled 0 and 1. The test
/// divides by the local variance of both groups together, lest the most variable place set the
/// threshold for all. Collective.
[[nodiscard]] VertexTest distinctive_between(const Communicator& comm,
                                             const Distortions& distortions, const Indices& rows,
                                             const LabelPermutations& labels, int permutations);

}  // namespace morphvq
