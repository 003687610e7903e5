#pragma once
#include <complex>

#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// A tangent vector: the real part lies along a frame's first axis, the imaginary along its second.
using Tangent = std::complex<double>;

/// The vector at unit length; 1 for zero.
[[nodiscard]] Tangent direction(Tangent vector);

/// Orthonormal axes of each vertex's tangent plane, anticlockwise about its normal.
struct TangentFrames {
  Points first;
  Points second;

  /// `offset` turned into the vertex's tangent plane; it keeps its length.
  [[nodiscard]] Tangent flatten(Index vertex, const Point& offset) const;
};

/// Frames about the given normals, (vertices, 3). The direction of the first axis is arbitrary.
[[nodiscard]] TangentFrames tangent_frames(const Points& normals);

/// The unit number that carries tangents along an edge, from the frame at its tail to the frame at
/// its head. `outward` is the edge as its tail sees it, `backward` its reverse as its head does.
[[nodiscard]] Tangent edge_transport(Tangent outward, Tangent backward);

}  // namespace morphvq
