#pragma once
#include <optional>
#include <string>
#include <vector>

#include "morphvq/analysis/own_members.hpp"
#include "morphvq/study/study.hpp"

namespace morphvq {

/// A specimen that was fitted to a finished analysis.
struct Newcomer {
  std::string name;
  std::string file;
  std::optional<double> millimetres_per_unit;
  SpecimenSummary summary;
  double file_scale = 1;  ///< As in Frame.
  SpecimenVariables variables;
};

/// New specimens among the members of an analysis.
struct Projection {
  /// The members and then the new specimens, with only the leading scores.
  Study study;
  int first_new = 0;
  std::string variables;  ///< The kind that decided groups and nearest members.
  Indices nearest;        ///< The nearest member of each new specimen.
  Findings findings;
};

/// Adds `projection/members`: what load_members() needs of each specimen, in a few datasets.
/// Collective.
void list_members(const OwnMembers& members, const DatasetSink& analysis);

/// load_study() without morphospaces or notes, at a cost that hardly grows with the analysis. The
/// table may also have rows for `newcomers`.
[[nodiscard]] Study load_members(const Store& analysis, const StudyRequest& request,
                                 const std::vector<std::string>& newcomers, Findings& findings);

/// Scores in every morphospace, and groups and nearest members by the variables of one `kind`.
/// Flagged specimens get no group.
[[nodiscard]] Projection project_newcomers(const Store& analysis, Study members,
                                           std::vector<Newcomer> newcomers, const std::string& kind,
                                           Findings findings);

}  // namespace morphvq
