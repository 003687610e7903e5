#pragma once
#include "morphvq/base/dense.hpp"
#include "morphvq/base/random.hpp"

namespace morphvq {

/// Independent standard normal entries.
inline Matrix random_matrix(Index rows, Index columns, Random& random) {
  Matrix M(rows, columns);
  for (Index i = 0; i < M.size(); ++i) M.data()[i] = static_cast<float>(random.normal());
  return M;
}

inline Eigen::Matrix3d random_rotation(Random& random) {
  return nearest_rotation(random_matrix(3, 3, random).cast<double>());
}

}  // namespace morphvq
