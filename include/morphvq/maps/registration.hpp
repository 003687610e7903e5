#pragma once
#include <cstdint>

#include "morphvq/maps/deformation.hpp"
#include "morphvq/parallel/progress.hpp"
#include "morphvq/parallel/save_points.hpp"

namespace morphvq {

struct RegistrationSettings {
  int levels = 24;
  int samples = 2400;       ///< At the last level; coarser levels need fewer.
  int partners = 4;         ///< Drawn afresh for each shape at each level.
  double stiffness = 4e-4;  ///< At the last level; the first is three times as stiff.
  double strictness = 0.4;  ///< Of add_pull(), at the last level.
  /// Raw normals are noise at the spacing of samples, and would shrink a rough bone level by level.
  FeatureWeights weights{.smooth_normal = 0.085,
                         .curvature = 0.024,
                         .max_curvature = 0.011,
                         .min_curvature = 0.025,
                         .anisotropy = 0.04,
                         .descriptor = 0.05};

  static void fields(auto& self, auto&& visit) {
    visit("levels", self.levels);
    visit("samples", self.samples);
    visit("partners", self.partners);
    visit("stiffness", self.stiffness);
    visit("strictness", self.strictness);
    visit("weights", self.weights);
  }
};

/// One step from coarse to fine: how many eigenfunctions may bend, and how many points are matched.
struct RegistrationLevel {
  int size = 0;
  int points = 0;
  double stiffness = 0;
};

/// Sizes rise geometrically from 4 to the whole basis.
[[nodiscard]] std::vector<RegistrationLevel> registration_levels(
    const RegistrationSettings& settings, const SurfaceFields& surface);

/// It rises from about zero: at first, long matches are the ones that bend the shapes.
[[nodiscard]] double strictness_at(const RegistrationSettings& settings, int level);

/// Bends every shape towards a few random partners at once, from coarse to fine, until all lie on
/// one latent shape. The cost is linear in the collection, and maps through the latent shape are
/// consistent by construction. Both tables hold this rank's shapes.
[[nodiscard]] ShapeTable<Deformation> register_jointly(const Communicator& comm,
                                                       kernels::Device& device,
                                                       const ShapeTable<SurfaceFields>& surfaces,
                                                       const RegistrationSettings& settings,
                                                       std::uint64_t seed, const Progress& progress,
                                                       const SavePoints& saves = {});

}  // namespace morphvq
