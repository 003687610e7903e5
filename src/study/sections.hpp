#pragma once
#include <fmt/core.h>

#include "samples.hpp"

// Each adds its tables and sentences to the findings, or nothing if the study does not allow it.
// Headlines quote the first kind of variable rather than the best, which would flatter. Those that
// take a communicator are collective.
namespace morphvq {

void add_variance(const Study& study, Findings& findings);
void add_mantel_tests(const Communicator& comm, const Study& study, Findings& findings);
void add_repeatability(const Study& study, Findings& findings);
void add_model_anova(const Communicator& comm, const Study& study, Findings& findings);
void add_allometry(const Communicator& comm, const Study& study, Findings& findings);

// These need at least one sample.
void add_classification(const Communicator& comm, const Study& study,
                        const std::vector<GroupedSample>& samples, Findings& findings);
void add_pairwise_tests(const Communicator& comm, const Study& study,
                        const std::vector<GroupedSample>& samples, Findings& findings);
void add_disparity(const Communicator& comm, const Study& study,
                   const std::vector<GroupedSample>& samples, Findings& findings);

/// The level at which a headline calls a result significant.
inline constexpr double headline_level = 0.05;

/// "7.3%" or "42%".
[[nodiscard]] inline std::string as_percent(double share) {
  return fmt::format("{:.{}f}%", 100 * share, share < 0.0995 ? 1 : 0);
}

/// Counts, too, are cells of numbers.
[[nodiscard]] inline Cell count_cell(auto count) { return static_cast<double>(count); }

}  // namespace morphvq
