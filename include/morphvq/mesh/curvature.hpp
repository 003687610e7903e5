#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// (κ₁ + κ₂) / 2 at each vertex of an oriented manifold, in 1 / length: 1 / r on a sphere, and
/// negative in a hollow. A boundary vertex takes the mean of its inner neighbours, or zero if it
/// has none.
[[nodiscard]] VectorD mean_curvature(const TriangleMesh& mesh);

/// For each vertex a symmetric 3 × 3 matrix, row by row.
using VertexTensors = Eigen::Matrix<float, Eigen::Dynamic, 9, Eigen::RowMajor>;

/// The derivative of a field of unit normals along the surface, averaged over each vertex's faces.
/// Its eigenvalues are κ₁, κ₂ and, across the surface, about zero.
[[nodiscard]] VertexTensors shape_operators(const TriangleMesh& mesh, const Points& normals);

}  // namespace morphvq
