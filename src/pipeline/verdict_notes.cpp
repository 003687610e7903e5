#include "morphvq/pipeline/verdict_notes.hpp"

#include <utility>

namespace morphvq {
namespace {

void flag(SpecimenSummary& summary, std::string reason) {
  summary.flagged = true;
  summary.notes.insert(summary.notes.begin(), std::move(reason));
}

}  // namespace

bool may_be_misposed(const Verdict& verdict, const SpecimenSummary& summary) {
  return !verdict.fault.empty() || verdict.partial || summary.flagged;
}

void record_search(const Verdict& verdict, SpecimenSummary& summary) {
  summary.notes.emplace_back("posed by a wider search");
  if (verdict.fault.empty() && verdict.partial)
    flag(summary, "it lacks a part that the others have, enough to mislead the alignment");
}

void record_verdict(const Verdict& verdict, bool contradicts_side, SpecimenSummary& summary) {
  summary.partial = verdict.partial;
  summary.misfit = verdict.misfit;
  // Another bone is of neither side.
  if (!verdict.fault.empty()) return flag(summary, verdict.fault);
  if (summary.partial && !summary.flagged) summary.notes.emplace_back("may lack a small part");
  if (contradicts_side) flag(summary, "its shape is of the other side than the groups table says");
}

}  // namespace morphvq
