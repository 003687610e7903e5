#pragma once
#include <functional>

#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// y = A x, for a symmetric A.
using SymmetricOperator =
    std::function<void(const Eigen::Map<const VectorD>& x, Eigen::Map<VectorD> y)>;

struct Eigenpairs {
  /// (count).
  VectorD values;
  /// (size, count), orthonormal.
  Eigen::MatrixXd vectors;
};

/// The `count` largest eigenpairs of A, falling, by SLEPc's thick-restart Lanczos method on this
/// rank alone. Most of A's spectrum must lie close to zero, on both sides of it: the basis then
/// stays orthogonal with one pass of Gram-Schmidt in place of two. Main thread only. Of an
/// eigenvalue that is repeated exactly, it may find only the part along `start`. Throws
/// std::runtime_error if they do not converge.
[[nodiscard]] Eigenpairs largest_eigenpairs(SymmetricOperator A, const VectorD& start, int count);

}  // namespace morphvq
