#pragma once
#include <cstdint>

#include "morphvq/latent/limit_shape.hpp"
#include "morphvq/maps/surface_fields.hpp"
#include "morphvq/parallel/progress.hpp"
#include "morphvq/parallel/save_points.hpp"

namespace morphvq {

struct ZoomOutSettings {
  int first_size = 30;  ///< Equal to last_size, this switches the loop off.
  int last_size = 70;
  int step = 2;
  int samples = 1000;
  double latent_share = 0.8;    ///< Of k eigenfunctions, this share of latent ones is kept.
  double latent_weight = 0.05;  ///< Of the latent functions, beside the anchors of a match.
  bool cycle_weights = false;   ///< ICSM.

  static void fields(auto& self, auto&& visit) {
    visit("first_size", self.first_size);
    visit("last_size", self.last_size);
    visit("step", self.step);
    visit("samples", self.samples);
    visit("latent_share", self.latent_share);
    visit("latent_weight", self.latent_weight);
    visit("cycle_weights", self.cycle_weights);
  }
};

/// What Consistent ZoomOut needs of this rank's shapes, one row a sample.
struct ZoomOutShapes {
  ShapeTable<Eigenbasis> bases;
  /// Features that join every match and keep it from drifting, since bones are not isometric.
  /// Without columns the refinement is the plain, intrinsic one.
  ShapeTable<Matrix> anchors;
};

struct RefinedMaps {
  MapNetwork network;
  LimitShape limit_shape;
};

/// [anchors, weight Φ Y / √m], for m latent functions.
[[nodiscard]] Matrix with_latent_functions(const Matrix& anchors, const Matrix& basis,
                                           const Matrix& latent_basis, double weight);

/// Consistent ZoomOut (Huang et al. 2020) on this rank's `pairs`: find the limit shape, match every
/// pair through it, fit larger maps, and repeat. It starts from `maps` of first_size or, if there
/// are none, from the matches of the anchors. Collective.
[[nodiscard]] RefinedMaps consistent_zoomout(const Communicator& comm, kernels::Device& device,
                                             const ZoomOutShapes& shapes, const Pairs& pairs,
                                             std::vector<PairMaps> maps,
                                             const ZoomOutSettings& settings, std::uint64_t seed,
                                             const Progress& progress,
                                             const SavePoints& saves = {});

}  // namespace morphvq
