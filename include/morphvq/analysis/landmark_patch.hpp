#pragma once
#include "morphvq/analysis/records.hpp"

// A map is as smooth as its hundred eigenfunctions. The relief around one landmark can say more.
namespace morphvq {

/// The surface around a landmark, as rows of its specimen's embedding.
struct LandmarkPatch {
  Matrix rows;
  Vector weights;  ///< Fall off with the distance from the landmark, and sum to 1.

  static void fields(auto& self, auto&& visit) {
    visit("rows", self.rows);
    visit("weights", self.weights);
  }
};

/// `centre` is a point on the remeshed surface.
[[nodiscard]] LandmarkPatch patch_around(const SpecimenSurface& surface, const Point& centre);

/// The shift in the embedding that lays the patch best on another surface, near `estimate`.
[[nodiscard]] Eigen::RowVectorXf settle_patch(const LandmarkPatch& patch,
                                              const SpecimenSurface& surface,
                                              const Point& estimate);

}  // namespace morphvq
