#include "morphvq/study/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "design.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

/// Of the dense corresponding points, in millimetres if the specimen has a scale.
double stored_centroid_size(const Store& analysis, const Study& study, int specimen) {
  const auto points = analysis.read<Matrix>(specimen_path(specimen, "variables/dense_points"));
  const double size = analysis.read<double>(specimen_path(specimen, "surface/frame/scale")) *
                      (points.rowwise() - points.colwise().mean()).norm();
  const auto scales = study.columns.find("scale");
  if (scales == study.columns.end() || scales->second[specimen].empty()) return size;
  return size * std::stod(scales->second[specimen]);
}

}  // namespace

Study load_study(const Store& analysis, const StudyRequest& request, Findings& findings) {
  using Names = std::vector<std::string>;
  Study study;
  study.names = analysis.read<Names>("input/names");
  study.permutations = request.permutations;
  study.seed = request.seed.value_or(0);
  const Indices all = first_indices(std::ssize(study.names));
  for (const int s : all) {
    study.summaries.push_back(analysis.read<SpecimenSummary>(specimen_path(s, "summary")));
  }
  design_study(request,
               analysis.has("input/excluded") ? analysis.read<Names>("input/excluded") : Names{},
               study, findings);
  for (const int s : all) study.centroid_sizes.push_back(stored_centroid_size(analysis, study, s));
  for (const std::string kind : variable_kinds) {
    study.morphospaces.push_back(
        {kind, all, analysis.read<PrincipalComponents>("components/" + kind)});
  }
  return study;
}

void use_reference_axes(Study& study) {
  Indices unflagged = first_indices(std::ssize(study.names));
  std::erase_if(unflagged, [&](int s) { return study.summaries[s].flagged; });
  for (Morphospace& space : study.morphospaces) {
    const bool is_stored =
        std::find(variable_kinds.begin(), variable_kinds.end(), space.kind) != variable_kinds.end();
    const Indices rows = space.rows_of(study.reference);
    if ((is_stored && study.reference == unflagged) || rows.size() < 2) continue;
    space.components = principal_components(space.components.scores, rows);
  }
}

Indices Morphospace::rows_of(const Indices& wanted) const {
  Indices rows;
  for (const int s : wanted) {
    const auto place = std::lower_bound(specimens.begin(), specimens.end(), s);
    if (place != specimens.end() && *place == s) {
      rows.push_back(static_cast<int>(place - specimens.begin()));
    }
  }
  return rows;
}

}  // namespace morphvq
