#pragma once
#include <vector>

#include "morphvq/align/surface_fit.hpp"
#include "morphvq/parallel/progress.hpp"
#include "morphvq/parallel/shape_exchange.hpp"

namespace morphvq {

/// How a shape differs from another that it was laid onto.
struct Misfit {
  double overall = 0;    ///< The mean distance between their samples, in units of √area.
  double one_sided = 0;  ///< The same from its own samples alone.
  /// How far the other's worst covered part lies, over how far the shape's own does. It is near 1
  /// however unlike two whole bones are, large for a fragment, and small for a bone with an extra.
  double missing = 1;

  static void fields(auto& self, auto&& visit) {
    visit("overall", self.overall);
    visit("one_sided", self.one_sided);
    visit("missing", self.missing);
  }
};

struct Screening {
  /// Each shape's median over the three others that it fits best: two strays cannot vouch for each
  /// other, but a species of three can.
  std::vector<Misfit> misfits;
  /// For each shape, the others that are the same surface. They are no witnesses to its misfit.
  std::vector<Indices> duplicates;
  double duplicate_gap = 0;  ///< Surfaces that lie closer than this are the same.
};

/// Compares every posed shape with the few that are most like it. `samples` holds this rank's
/// shapes, and the result is the same on all ranks. Collective.
[[nodiscard]] Screening screen_collection(const Communicator& comm,
                                          ShapeTable<OrientedSamples> samples,
                                          const Progress& progress);

/// The same for one further shape, against posed others; its duplicates are positions among those.
[[nodiscard]] Screening screen_newcomer(const OrientedSamples& shape,
                                        const std::vector<OrientedSamples>& others,
                                        double duplicate_gap);

/// The distances from fixed places to a posed surface: alike for surfaces that lie close together.
[[nodiscard]] Vector distance_signature(const Matrix& positions);

}  // namespace morphvq
