#pragma once
#include <algorithm>
#include <vector>

namespace morphvq {

/// Of an even number of values, the upper of the middle two. There is at least one.
[[nodiscard]] inline double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace morphvq
