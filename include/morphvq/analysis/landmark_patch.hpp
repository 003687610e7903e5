#pragma once
#include "kernels/device.hpp"
#include "morphvq/analysis/records.hpp"

// A map is as smooth as its hundred eigenfunctions. The relief around one landmark can say more.
namespace morphvq {

/// Some rows of a surface, each a position and its features.
struct Patch {
  Matrix rows;
  Vector weights;  ///< Fall off with the distance from the landmark, and sum to 1.
};

/// The surface around a landmark, at two scales.
struct LandmarkRelief {
  Point foot;    ///< The landmark on the remeshed surface.
  Point middle;  ///< The broad patch's weighted mean there.
  Patch broad;   ///< Rows of the embedding.
  Patch fine;    ///< Rows of ScanDetail.
};

/// The faces of a specimen's own scan in the common frame, which show sutures, foramina and edges
/// that remeshing blurs.
class ScanDetail {
 public:
  explicit ScanDetail(const SpecimenSurface& surface);

  /// Centres and weighted normals of up to `most` faces, spread over the ball.
  [[nodiscard]] Matrix within(const Point& centre, double radius, Index most) const;

 private:
  Matrix faces_;  ///< In order of x.
};

[[nodiscard]] LandmarkRelief relief_around(const SpecimenSurface& surface, const ScanDetail& detail,
                                           const Point& foot);

/// Moves the estimates of landmarks on another specimen to where their relief fits it best: first
/// the broad patches in the embedding, then the fine ones in space. `embedded` has the landmarks'
/// rows of the embedding.
[[nodiscard]] Points settle_landmarks(kernels::Device& device,
                                      const std::vector<LandmarkRelief>& reliefs, Matrix embedded,
                                      const SpecimenSurface& surface, const ScanDetail& detail,
                                      Points estimates);

}  // namespace morphvq
