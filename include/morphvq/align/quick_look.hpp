#pragma once
#include <optional>
#include <vector>

#include "morphvq/align/handedness.hpp"
#include "morphvq/align/surface_fit.hpp"
#include "morphvq/mesh/triangle_mesh.hpp"
#include "morphvq/parallel/shape_exchange.hpp"

// Handedness straight from repaired meshes, without remeshing them or fitting all pairs.
namespace morphvq {

/// Even samples of a surface of any triangulation, centred and scaled to unit area.
[[nodiscard]] OrientedSamples sample_surface(const TriangleMesh& mesh);

/// Aligns each shape with a few that are proportioned like it. Returns nothing if there are under
/// three, or they have no handedness. `samples` is filled for this rank's shapes. Collective.
[[nodiscard]] std::optional<Hands> quick_hands(const Communicator& comm,
                                               const ShapeTable<OrientedSamples>& samples,
                                               const std::vector<Side>& sides);

}  // namespace morphvq
