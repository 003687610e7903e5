#pragma once
#include "kernels/cpu/nearest.hpp"
#include "morphvq/base/matrix.hpp"

namespace morphvq {

struct NearestRows {
  Indices on_moving;  ///< For each fixed point.
  Indices on_fixed;
};

inline NearestRows nearest_rows(const Matrix& fixed, const Matrix& moving) {
  NearestRows nearest{Indices(fixed.rows()), Indices(moving.rows())};
  const kernels::NearestSearch search{{fixed.data(), static_cast<int>(fixed.rows())},
                                      {moving.data(), static_cast<int>(moving.rows())},
                                      static_cast<int>(fixed.cols()),
                                      nearest.on_moving.data(),
                                      nearest.on_fixed.data()};
  kernels::cpu::nearest_neighbours({&search, 1});
  return nearest;
}

}  // namespace morphvq
