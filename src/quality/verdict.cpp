#include "morphvq/quality/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace morphvq {
namespace {

/// The logarithm of the largest ordinary value, given the logarithms of all relative to the usual.
double log_limit(std::vector<double> logs, double least_factor, double varied_spread) {
  constexpr double spreads_allowed = 2;
  constexpr double upper_quartile = 0.674;  // Of a standard normal distribution.
  constexpr double prior_count = 4;
  std::ranges::sort(logs);
  const double spread = logs[3 * (logs.size() - 1) / 4] / upper_quartile;
  // A few specimens may agree by chance, so their spread leans on that of a varied collection.
  const double prior_share = std::min(1.0, prior_count / static_cast<double>(logs.size()));
  return std::log(least_factor) + spreads_allowed * std::max(spread, prior_share * varied_spread);
}

}  // namespace

std::vector<Verdict> judge_misfits(const std::vector<Misfit>& misfits) {
  std::vector<Misfit> witnessed = misfits;
  std::erase_if(witnessed, [](const Misfit& misfit) { return misfit.overall == 0; });
  if (witnessed.empty()) return std::vector<Verdict>(misfits.size());
  std::ranges::sort(witnessed, {}, &Misfit::overall);
  const double usual = witnessed[(witnessed.size() - 1) / 2].overall;
  std::vector<double> overall_logs;
  std::vector<double> missing_logs;
  for (const Misfit& misfit : witnessed) {
    overall_logs.push_back(std::log(misfit.overall / usual));
    missing_logs.push_back(std::log(misfit.missing));
  }
  constexpr double unlike_any_relative = 0.055;  // The molars of different orders are closer.
  const double overall_limit = std::min(log_limit(overall_logs, 1.8, 0.2),
                                        std::log(std::max(1.8, unlike_any_relative / usual)));
  constexpr double least_missing = 1.5;
  const double missing_limit = log_limit(missing_logs, least_missing, 0.15);
  // A process that few have is ordinary in a way that a missing part is not.
  const double extra_limit = missing_limit + std::log(1.4);

  std::vector<Verdict> verdicts;
  for (const Misfit& misfit : misfits) {
    const double overall = std::log(std::max(misfit.overall / usual, 0.5)) / overall_limit;
    const double missing = std::log(misfit.missing) / missing_limit;
    const double extra = -std::log(misfit.missing) / extra_limit;
    Verdict verdict{std::exp2(std::max({overall, missing, extra})), "",
                    misfit.missing > least_missing};
    if (missing > 1 && misfit.one_sided < usual * std::exp(overall_limit)) {
      verdict.fault = "it lacks a part that the others have, and may be broken";
    } else if (extra > 1 && extra > overall) {
      verdict.fault = "it has a part that the others lack, such as an inner wall or a second bone";
    } else if (verdict.misfit > 2) {
      verdict.fault = fmt::format(
          "it lies {:.1f} times as far from the others as is usual, and may be another bone, "
          "broken or wrongly posed",
          misfit.overall / usual);
    }
    verdicts.push_back(std::move(verdict));
  }
  return verdicts;
}

}  // namespace morphvq
