#pragma once
#include "kernels/device.hpp"
#include "morphvq/analysis/records.hpp"

namespace morphvq {

/// The map from one specimen of a finished analysis to another, through the limit shape.
struct DirectedMap {
  /// Where each vertex of the first's original mesh lies on the second's.
  std::vector<SurfacePoint> points;
  /// (k, k): carries coefficients in the first's eigenbasis to the second's, Φ_2ᵀ A_2 Φ_1[p2p_21].
  Matrix fmap;
  /// Between the remeshed surfaces: the share of the first's vertices with a partner of their own.
  double coverage = 0;
};

/// A specimen with all that its maps need.
struct MappedSpecimen {
  SpecimenSurface surface;
  Matrix basis;  ///< Φ: (vertices, k), at the size of the analysis's maps.
};

[[nodiscard]] MappedSpecimen read_mapped_specimen(const Store& analysis, int specimen);

[[nodiscard]] DirectedMap map_specimen(kernels::Device& device, const MappedSpecimen& from,
                                       const MappedSpecimen& to);

}  // namespace morphvq
