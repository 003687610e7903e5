#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

// For oriented manifolds.
namespace morphvq {

/// The share of inner edges at which the surface turns by more than a right angle.
[[nodiscard]] double sharp_edge_share(const TriangleMesh& mesh);

/// `deformed` has the triangulation of `original`. Wherever it turns 45° more sharply at an edge,
/// the displacement between the two is smoothed until it no longer does. Other vertices stay.
[[nodiscard]] Points without_new_creases(const TriangleMesh& original, Points deformed);

}  // namespace morphvq
