#pragma once
#include "morphvq/analysis/records.hpp"
#include "morphvq/quality/verdict.hpp"

// What a verdict means for a specimen, alike for a run's members and for new ones.
namespace morphvq {

/// Whether it deserves find_better_pose(). A fragment can pass for a smaller bone of the other
/// hand.
[[nodiscard]] bool may_be_misposed(const Verdict& verdict, const SpecimenSummary& summary);

/// For a specimen that took a better pose, with its verdict there.
void record_search(const Verdict& verdict, SpecimenSummary& summary);

/// Puts what the screening found into a summary, as a flag if it is a fault.
void record_verdict(const Verdict& verdict, bool contradicts_side, SpecimenSummary& summary);

}  // namespace morphvq
