#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// A mesh over some of a finer one's vertices. It is for looking at, and need not be a manifold.
struct CoarseMesh {
  Indices vertices;  ///< Of the fine mesh, along a space-filling curve so that fields pack well.
  Faces faces;       ///< Positions in `vertices`, in rising order.
};

/// Each vertex joins the nearest of the `kept` vertices that reaches it along edges, so the two
/// sides of a thin plate stay apart. A face whose corners join three different ones remains.
[[nodiscard]] CoarseMesh coarsen(const TriangleMesh& mesh, const Indices& kept);

}  // namespace morphvq
