#pragma once
#include <vector>

#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// A closed loop of edges that have a face on one side only.
struct Rim {
  Indices vertices;
  /// faces[i] lies along the edge from vertices[i] to the next.
  Indices faces;
};

/// All rims, given the twin of each halfedge. The faces need not be wound alike; where they are, a
/// rim runs as its halfedges do.
[[nodiscard]] std::vector<Rim> find_rims(const TriangleMesh& mesh, const Indices& twin);
/// The same for a manifold.
[[nodiscard]] std::vector<Rim> find_rims(const TriangleMesh& manifold);

}  // namespace morphvq
