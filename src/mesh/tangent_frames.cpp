#include "morphvq/mesh/tangent_frames.hpp"

#include <Eigen/Geometry>

namespace morphvq {

Tangent direction(Tangent vector) {
  // Heat dies away so fast that squares of its parts can underflow.
  const double largest = std::max(std::abs(vector.real()), std::abs(vector.imag()));
  if (largest == 0) return 1;
  vector /= largest;
  return vector / std::sqrt(vector.real() * vector.real() + vector.imag() * vector.imag());
}

Tangent TangentFrames::flatten(Index vertex, const Point& offset) const {
  return offset.norm() * direction({offset.dot(first.row(vertex)), offset.dot(second.row(vertex))});
}

TangentFrames tangent_frames(const Points& normals) {
  TangentFrames frames{Points(normals.rows(), 3), Points(normals.rows(), 3)};
  for (Index v = 0; v < normals.rows(); ++v) {
    // The faces round a vertex can cancel, and then any plane is as good as another.
    const Point normal = normals.row(v).isZero() ? Point::UnitZ() : normals.row(v).normalized();
    const Point first = normal.unitOrthogonal();
    frames.first.row(v) = first;
    frames.second.row(v) = normal.cross(first);
  }
  return frames;
}

Tangent edge_transport(Tangent outward, Tangent backward) {
  return direction(-backward * std::conj(outward));
}

}  // namespace morphvq
