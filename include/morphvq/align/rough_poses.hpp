#pragma once
#include <vector>

#include "morphvq/align/handedness.hpp"
#include "morphvq/align/pose_graph.hpp"
#include "morphvq/align/surface_fit.hpp"
#include "morphvq/parallel/progress.hpp"
#include "morphvq/parallel/shape_exchange.hpp"

namespace morphvq {

/// The fits of a sorted graph of pairs.
struct FittedGraph {
  Pairs pairs;
  std::vector<PairFit> fits;

  static void fields(auto& self, auto&& visit) {
    visit("pairs", self.pairs);
    visit("fits", self.fits);
  }
};

struct RoughPoses {
  /// How much worse two specimens fit with one hand than with the other, in hundredths of √area:
  /// the median over random pairs. It is about 0 for symmetric bones, alike or unlike.
  double asymmetry = 0;
  bool handed = false;  ///< The asymmetry is enough to tell left from right by shape.
  Hands hands;
  Poses poses;          ///< Into the frame of `root`, with the hands above.
  FittedGraph reliefs;  ///< Most of the cost.
};

/// Each shape's side and which way round it lies, by the reliefs of a connected graph of
/// `close_pairs` and of a few random pairs. `samples` is filled for this rank's shapes, and `known`
/// holds any reliefs that were fitted before. Collective.
[[nodiscard]] RoughPoses rough_poses(const Communicator& comm,
                                     const ShapeTable<OrientedSamples>& samples,
                                     const Pairs& close_pairs, const std::vector<Side>& sides,
                                     int root, const Progress& progress,
                                     const FittedGraph& known = {});

}  // namespace morphvq
