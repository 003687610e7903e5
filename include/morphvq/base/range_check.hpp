#pragma once
#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

namespace morphvq {

/// Collects a message for each setting that is out of its range, or not a number.
struct RangeCheck {
  std::vector<std::string> found;

  void operator()(std::string_view name, double value, double low, double high) {
    if (value >= low && value <= high) return;
    found.push_back(fmt::format("{} is {}, but must be from {} to {}", name, value, low, high));
  }
};

}  // namespace morphvq
