#include "morphvq/mesh/size_outliers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace morphvq {
namespace {

struct UnitSlip {
  double factor;
  const char* if_larger;
  const char* if_smaller;
};

/// The slip that explains a ratio of sizes best, if the rest is a difference that bones may have.
std::string likely_units(double ratio) {
  constexpr std::array slips{
      UnitSlip{10, "millimetres among centimetres", "centimetres among millimetres"},
      UnitSlip{25.4, "millimetres among inches", "inches among millimetres"},
      UnitSlip{1000, "micrometres among millimetres", "metres among millimetres"}};
  const auto misfit = [&](const UnitSlip& slip) {
    return std::abs(std::abs(std::log(ratio)) - std::log(slip.factor));
  };
  const UnitSlip& best = *std::min_element(slips.begin(), slips.end(),
                                           [&](auto& a, auto& b) { return misfit(a) < misfit(b); });
  if (misfit(best) > std::log(2.0)) return "";
  return fmt::format(" ({}?)", ratio > 1 ? best.if_larger : best.if_smaller);
}

}  // namespace

std::vector<std::string> size_remarks(const std::vector<double>& sizes) {
  constexpr double widest_step = 4;
  if (sizes.empty()) return {};
  std::vector<double> sorted = sizes;
  std::sort(sorted.begin(), sorted.end());
  std::size_t low = sorted.size() / 2;
  std::size_t high = low;
  while (low > 0 && sorted[low] < widest_step * sorted[low - 1]) --low;
  while (high + 1 < sorted.size() && sorted[high + 1] < widest_step * sorted[high]) ++high;
  const double usual = sorted[(low + high) / 2];

  std::vector<std::string> remarks(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] >= sorted[low] && sizes[i] <= sorted[high]) continue;
    const double ratio = sizes[i] / usual;
    remarks[i] =
        fmt::format("{:.0f} times {} than usual: check its units{}", std::max(ratio, 1 / ratio),
                    ratio > 1 ? "larger" : "smaller", likely_units(ratio));
  }
  return remarks;
}

}  // namespace morphvq
