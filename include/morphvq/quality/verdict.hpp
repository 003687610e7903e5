#pragma once
#include <string>
#include <vector>

#include "morphvq/quality/misfit.hpp"

namespace morphvq {

struct Verdict {
  /// 1 for the median specimen, and 2 at the limit of what is ordinary in its collection.
  double misfit = 1;
  std::string fault;     ///< Why it is beyond that limit; empty if it is not.
  bool partial = false;  ///< It is better fitted as a fragment.
};

/// What is ordinary in a collection. An analysis keeps it, to judge new specimens alike.
struct ScreeningLimits {
  double usual = 0;    ///< The median of Misfit::overall; zero if all shapes are one surface.
  double overall = 0;  ///< The logarithms of the largest ordinary overall / usual,
  double missing = 0;  ///< and of the largest ordinary Misfit::missing.
  double duplicate_gap = 0;

  static void fields(auto& self, auto&& visit) {
    visit("usual", self.usual);
    visit("overall", self.overall);
    visit("missing", self.missing);
    visit("duplicate_gap", self.duplicate_gap);
  }
};

/// Misfit::overall beyond which two surfaces are not the same bone: the molars of different orders
/// are closer.
inline constexpr double unlike_any_relative = 0.055;

/// A measure is out of line when it exceeds the median by a fixed factor, which protects uniform
/// collections, and on top of that by several times the collection's own spread, which protects
/// varied and small ones. Up to a quarter may be strays.
[[nodiscard]] ScreeningLimits screening_limits(const Screening& screening);

[[nodiscard]] Verdict judge_misfit(const Misfit& misfit, const ScreeningLimits& limits);

/// Judges each misfit by the limits of them all.
[[nodiscard]] std::vector<Verdict> judge_misfits(const std::vector<Misfit>& misfits);

}  // namespace morphvq
