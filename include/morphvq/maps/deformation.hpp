#pragma once
#include "morphvq/maps/matches.hpp"
#include "morphvq/maps/surface_fields.hpp"

namespace morphvq {

/// A smooth displacement in a shape's own basis, which carries it onto the limit shape:
/// latent = X + [X Φ] c, for the first k eigenfunctions. Empty coefficients move nothing.
struct Deformation {
  Matrix coefficients;  ///< c: (3 + k, 3)

  static void fields(auto& self, auto&& visit) { visit("coefficients", self.coefficients); }
};

/// The latent positions of the first `count` points, or of all if there are fewer.
[[nodiscard]] Matrix latent_positions(const SurfaceFields& surface, const Deformation& deformation,
                                      int count);

/// (points, 4): for each point the weighted sum of the latent positions that it was matched to, and
/// the total weight.
[[nodiscard]] Matrix no_pull(int points);

/// Adds the matches with a partner. The rows of both begin with latent positions. The two
/// directions count equally, whatever their numbers of points. A match that is 1 / `strictness`
/// times as long as the mean counts half, so that parts which only one of the two has pull little.
void add_pull(Matrix& pull, const Matrix& features, const Matrix& partner,
              const Indices& to_partner, const Indices& from_partner, double strictness);

/// Minimises the mean squared distance over the matches plus `stiffness` times the displacement's
/// Dirichlet energy, with k = `size`. Matches count for more on crests, tips and notches, where
/// they are surer.
[[nodiscard]] Deformation fit_deformation(const SurfaceFields& surface, const Matrix& pull,
                                          int size, double stiffness);

}  // namespace morphvq
