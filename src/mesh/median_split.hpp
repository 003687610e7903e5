#pragma once
#include <algorithm>
#include <limits>
#include <span>

#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// Reorders `rows` so that its first size / 2 points lie below the rest on their widest axis, and
/// returns that axis.
inline Index split_at_median(const Points& points, std::span<int> rows) {
  Point low = Point::Constant(std::numeric_limits<double>::infinity());
  Point high = -low;
  for (const int row : rows) {
    low = low.cwiseMin(points.row(row));
    high = high.cwiseMax(points.row(row));
  }
  Index axis = 0;
  (high - low).maxCoeff(&axis);
  std::ranges::nth_element(rows, rows.begin() + std::ssize(rows) / 2, {},
                           [&](int row) { return points(row, axis); });
  return axis;
}

}  // namespace morphvq
