#pragma once
#include <complex>
#include <span>
#include <vector>

#include "morphvq/mesh/tangent_frames.hpp"
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// Another of the network's points, in the log map of a chart's centre; see LogMap.
struct ChartPoint {
  int point = 0;
  std::complex<float> position;
  std::complex<float> transport;
};

/// What a point's chart must hold: the points before it within `radius`, and the nearest of the
/// first `coarser` points, however far. Each pair of points is thus measured once.
struct ChartReach {
  double radius = 0;
  int coarser = 0;
};

struct Chart {
  std::vector<ChartPoint> neighbours;
  ChartPoint parent;  ///< Unless `coarser` is zero.
};

/// A sample of a connected mesh's vertices.
struct SampledSurface {
  const TriangleMesh& mesh;
  const TangentFrames& frames;
  std::span<const int> vertices;
};

/// For each vertex of the mesh, the sample that is nearest along edges.
/// Throws InputError if a piece of the mesh has none.
[[nodiscard]] Indices surface_cells(const SampledSurface& surface);

/// By unfolding: samples whose cells touch are joined, and positions are summed along those joins
/// outward from the centre. The cost follows the charts' sizes, not the mesh's.
[[nodiscard]] std::vector<Chart> local_charts(const SampledSurface& surface, const Indices& cells,
                                              std::span<const ChartReach> reaches);

/// By three solves on the whole mesh for each point.
[[nodiscard]] std::vector<Chart> vector_heat_charts(const SampledSurface& surface,
                                                    std::span<const ChartReach> reaches);

}  // namespace morphvq
