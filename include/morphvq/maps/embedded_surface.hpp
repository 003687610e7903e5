#pragma once
#include <vector>

#include "kernels/device.hpp"
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// The rows of per-vertex `values` interpolated at points on the faces.
[[nodiscard]] Matrix interpolate_on_faces(const Faces& faces, const Matrix& values,
                                          const std::vector<SurfacePoint>& points);

/// For each query, the nearest point of the surface whose vertices lie at the rows of `embedding`,
/// in any number of dimensions: on the faces around the nearest vertex, not at the vertex itself.
[[nodiscard]] std::vector<SurfacePoint> locate_in_embedding(kernels::Device& device,
                                                            const Faces& faces,
                                                            const Matrix& embedding,
                                                            const Matrix& queries);

}  // namespace morphvq
