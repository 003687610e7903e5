#pragma once
#include <algorithm>
#include <cmath>
#include <ranges>
#include <stdexcept>

#include "morphvq/base/fields.hpp"

namespace morphvq {

/// A computation gave a NaN or an infinity, which must not reach a result.
class NotFinite : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Looks through numbers, Eigen arrays, Records and ranges of those.
template <class T>
[[nodiscard]] bool all_finite(const T& value) {
  if constexpr (Record<T>) {
    bool finite = true;
    T::fields(value, [&](const char*, const auto& field) { finite = finite && all_finite(field); });
    return finite;
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::isfinite(value);
  } else if constexpr (std::is_base_of_v<Eigen::DenseBase<T>, T>) {
    // 0 x is 0 or NaN, and a sum is vectorised where allFinite() is not.
    return (value.array() * 0).sum() == 0;
  } else if constexpr (std::ranges::range<T>) {
    return std::ranges::all_of(value, [](const auto& element) { return all_finite(element); });
  } else {
    return true;
  }
}

}  // namespace morphvq
