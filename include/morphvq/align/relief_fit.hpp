#pragma once
#include "morphvq/align/surface_fit.hpp"

// A comparison of two shapes by where their bumps and hollows lie. It sees what an assignment of
// points cannot: the faint relief of a round bone, and the likeness of bones of unlike proportions.
namespace morphvq {

/// (up to 1000, 8): the first samples' positions, smoothed normals and two principal curvatures,
/// each scaled by its weight in a match. The curvatures are standardised over the shape.
[[nodiscard]] Matrix relief_features(const OrientedSamples& samples);

/// The best pose of each hand, from starts all over the rotations. Points are matched both ways to
/// their nearest in all features, while `second` turns and at last bends smoothly. The distance is
/// the mean length of those matches.
[[nodiscard]] PairFit fit_reliefs(const Matrix& first, const Matrix& second);

}  // namespace morphvq
