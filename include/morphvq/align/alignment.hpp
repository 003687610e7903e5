#pragma once
#include <vector>

#include "morphvq/align/rough_poses.hpp"
#include "morphvq/parallel/progress.hpp"
#include "morphvq/parallel/shape_exchange.hpp"

namespace morphvq {

struct AlignSettings {
  int coarse_points = 64;  ///< For every pair, from every start.
  int fine_points = 256;   ///< For close pairs; also the number of pseudolandmarks.

  static void fields(auto& self, auto&& visit) {
    visit("coarse_points", self.coarse_points);
    visit("fine_points", self.fine_points);
  }
};

struct Alignment {
  Poses poses;  ///< positions · pose lies in the common frame; a mirrored one has determinant −1.
  Indices contradict_side;  ///< The shapes that are clearly not of their stated side.
  double asymmetry = 0;     ///< As in RoughPoses.
  bool handed = false;
  FittedGraph reliefs;  ///< They save time if some of the shapes are aligned again.
  std::vector<Indices> pseudolandmarks;  ///< For each shape, its samples in corresponding order.
};

/// Between different shapes the assignment gives the more homologous pose. Between nearly equal
/// ones its sampling noise is all that remains, and the fit of the surfaces takes over.
[[nodiscard]] RigidFit settle_on_surfaces(const RigidFit& assigned, const OrientedSamples& first,
                                          const OrientedSamples& second);

/// auto3dgm over a connected graph of `pairs`, which the ranks share out, with the sides and the
/// basins that rough_poses() finds. `samples` is filled for this rank's shapes, and the result is
/// the same on every rank. The common frame is that of the most central shape's principal axes.
[[nodiscard]] Alignment align_collection(const Communicator& comm,
                                         ShapeTable<OrientedSamples> samples, const Pairs& pairs,
                                         const std::vector<Side>& sides,
                                         const AlignSettings& settings, const Progress& progress,
                                         const FittedGraph& known_reliefs = {});

}  // namespace morphvq
