#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// (κ₁ + κ₂) / 2 at each vertex of an oriented manifold, in 1 / length: 1 / r on a sphere, and
/// negative in a hollow. A boundary vertex takes the mean of its inner neighbours, or zero if it
/// has none.
[[nodiscard]] VectorD mean_curvature(const TriangleMesh& mesh);

}  // namespace morphvq
