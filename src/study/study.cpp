#include "morphvq/study/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "design.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/mesh/size_outliers.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

/// The neighbours in size between which lies a gap that only a change of unit would explain.
std::optional<std::pair<int, int>> gap_in_size(const Study& study, Indices specimens) {
  // Millimetres and centimetres leave such a gap unless the bones vary 2.5-fold themselves.
  constexpr double widest_natural_gap = 4;
  const std::vector<double>& sizes = study.centroid_sizes;
  std::sort(specimens.begin(), specimens.end(), [&](int a, int b) { return sizes[a] < sizes[b]; });
  const auto below = std::adjacent_find(specimens.begin(), specimens.end(), [&](int a, int b) {
    return sizes[b] > widest_natural_gap * sizes[a];
  });
  if (below == specimens.end()) return std::nullopt;
  return std::pair{below[0], below[1]};
}

/// Meshes that were scaled to one area differ in centroid size only through their shape.
bool have_one_area(const Study& study) {
  constexpr double tolerance = 0.002;
  const double first = study.summaries[study.studied.front()].area;
  return std::all_of(study.studied.begin(), study.studied.end(), [&](int s) {
    return std::abs(study.summaries[s].area - first) < tolerance * first;
  });
}

void name_size_outliers(const Study& study, Findings& findings) {
  const std::vector<std::string> remarks = size_remarks(study.centroid_sizes);
  std::vector<std::string> named;
  for (std::size_t s = 0; s < remarks.size(); ++s) {
    if (!remarks[s].empty()) named.push_back(fmt::format("{} ({})", study.names[s], remarks[s]));
  }
  if (named.empty()) return;
  findings.cautions.push_back(
      fmt::format("Some sizes stand out ({}): {}.", named.size(), some_names(named)));
}

}  // namespace

std::string find_size_problem(const Study& study) {
  Indices unscaled = study.studied;
  if (const auto scales = study.columns.find("scale"); scales != study.columns.end()) {
    std::erase_if(unscaled, [&](int s) { return !scales->second[s].empty(); });
  }
  if (unscaled.empty()) return "";
  if (unscaled != study.studied) {
    return fmt::format(
        "the column scale is empty for {}. Give every specimen's millimetres per file unit.",
        some_names(pick(study.names, unscaled)));
  }
  const std::string remedy =
      "Add a column scale to the groups table, with each file's millimetres per unit.";
  if (have_one_area(study)) return "the meshes were all scaled to one area. " + remedy;
  std::vector<Indices> sets(1 + study.groups.size());
  sets[0] = study.studied;
  for (const int s : study.studied) {
    if (study.group[s] >= 0) sets[1 + study.group[s]].push_back(s);
  }
  for (const Indices& specimens : sets) {
    const auto gap = gap_in_size(study, specimens);
    if (!gap) continue;
    const auto [smaller, larger] = *gap;
    return fmt::format(
        "the units look mixed, as {} is {:.0f} times the size of the next smaller, {}. {}",
        study.names[larger], study.centroid_sizes[larger] / study.centroid_sizes[smaller],
        study.names[smaller], remedy);
  }
  return "";
}

double centroid_size(const Matrix& points) {
  return (points.rowwise() - points.colwise().mean()).norm();
}

double size_in_file_units(const Store& analysis, int specimen) {
  return analysis.read<double>(specimen_path(specimen, "surface/frame/scale")) *
         centroid_size(analysis.read<Matrix>(specimen_path(specimen, "variables/dense_points")));
}

double millimetres_per_unit(const Study& study, int specimen) {
  const auto scales = study.columns.find("scale");
  if (scales == study.columns.end() || scales->second[specimen].empty()) return 1;
  return std::stod(scales->second[specimen]);
}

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
  study.same_surface = analysis.read<Names>("input/same_surface");
  design_study(request, analysis.read<Names>("input/excluded"), study, findings);
  for (const int s : all)
    study.centroid_sizes.push_back(size_in_file_units(analysis, s) *
                                   millimetres_per_unit(study, s));
  study.size_problem = find_size_problem(study);
  if (models_size(study) && !study.size_problem.empty()) {
    throw InputError("--model cannot use size: " + study.size_problem);
  }
  name_size_outliers(study, findings);
  for (const std::string kind : variable_kinds) {
    study.morphospaces.push_back(
        {kind, all, analysis.read<PrincipalComponents>("components/" + kind)});
  }
  return study;
}

void check_sides(const Study& study, Findings& findings) {
  const auto sides = study.columns.find("side");
  if (sides == study.columns.end()) return;
  // Either all left bones were mirrored or all right ones; most specimens say which.
  std::array<std::vector<std::string>, 2> camps;
  for (const int s : study.studied) {
    const std::string& side = sides->second[s];
    if (study.summaries[s].flagged || (side != "L" && side != "R")) continue;
    camps[(side == "L") == study.summaries[s].mirrored ? 1 : 0].push_back(study.names[s]);
  }
  const std::vector<std::string>& fewer = camps[camps[1].size() < camps[0].size() ? 1 : 0];
  if (fewer.empty()) return;
  findings.cautions.push_back(fmt::format(
      "The run did not mirror some specimens as their side would have it ({}): {}. Correct the "
      "table or, if it is right, repeat `morphvq run` with it.",
      fewer.size(), some_names(fewer)));
}

void use_reference_axes(Study& study) {
  for (Morphospace& space : study.morphospaces) {
    const bool is_stored =
        std::find(variable_kinds.begin(), variable_kinds.end(), space.kind) != variable_kinds.end();
    const Indices rows = space.rows_of(study.reference);
    if ((is_stored && !has_own_reference(study)) || rows.size() < 2) continue;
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
