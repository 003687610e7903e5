#pragma once
#include <Eigen/SparseCore>

#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// The stiffness matrix L of linear elements: (vertices, vertices), without units, symmetric and
/// positive semidefinite. An edge ij facing the angles a and b has L_ij = −(cot a + cot b) / 2, one
/// term on a boundary, and each row sums to zero. Faces without area add nothing.
[[nodiscard]] Eigen::SparseMatrix<double> cotan_laplacian(const TriangleMesh& mesh);

/// The diagonal of the mass matrix M: each vertex takes a third of the area of its faces.
[[nodiscard]] VectorD lumped_mass(const TriangleMesh& mesh);

}  // namespace morphvq
