#include "morphvq/quality/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace morphvq {
namespace {

constexpr double least_missing = 1.5;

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

ScreeningLimits screening_limits(const Screening& screening) {
  std::vector<Misfit> witnessed = screening.misfits;
  std::erase_if(witnessed, [](const Misfit& misfit) { return misfit.overall == 0; });
  if (witnessed.empty()) return {.duplicate_gap = screening.duplicate_gap};
  std::ranges::sort(witnessed, {}, &Misfit::overall);
  const double usual = witnessed[(witnessed.size() - 1) / 2].overall;
  std::vector<double> overall_logs;
  std::vector<double> missing_logs;
  for (const Misfit& misfit : witnessed) {
    overall_logs.push_back(std::log(misfit.overall / usual));
    missing_logs.push_back(std::log(misfit.missing));
  }
  return {usual,
          std::min(log_limit(overall_logs, 1.8, 0.2),
                   std::log(std::max(1.8, unlike_any_relative / usual))),
          log_limit(missing_logs, least_missing, 0.15), screening.duplicate_gap};
}

Verdict judge_misfit(const Misfit& misfit, const ScreeningLimits& limits) {
  if (limits.usual == 0) return {};
  // A process that few have is ordinary in a way that a missing part is not.
  const double extra_limit = limits.missing + std::log(1.4);
  const double overall = std::log(std::max(misfit.overall / limits.usual, 0.5)) / limits.overall;
  const double missing = std::log(misfit.missing) / limits.missing;
  const double extra = -std::log(misfit.missing) / extra_limit;
  Verdict verdict{std::exp2(std::max({overall, missing, extra})), "",
                  misfit.missing > least_missing};
  if (missing > 1 && misfit.one_sided < limits.usual * std::exp(limits.overall)) {
    verdict.fault = "it lacks a part that the others have, and may be broken";
  } else if (extra > 1 && extra > overall) {
    verdict.fault = "it has a part that the others lack, such as an inner wall or a second bone";
  } else if (verdict.misfit > 2) {
    verdict.fault = fmt::format(
        "it lies {:.1f} times as far from the others as is usual, and may be another bone, "
        "broken or wrongly posed",
        misfit.overall / limits.usual);
  }
  return verdict;
}

std::vector<Verdict> judge_misfits(const std::vector<Misfit>& misfits) {
  const ScreeningLimits limits = screening_limits({misfits, {}});
  std::vector<Verdict> verdicts;
  verdicts.reserve(misfits.size());
  for (const Misfit& misfit : misfits) verdicts.push_back(judge_misfit(misfit, limits));
  return verdicts;
}

}  // namespace morphvq
