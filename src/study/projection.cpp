#include "morphvq/study/projection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "design.hpp"
#include "morphvq/mesh/size_outliers.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/stats/labels.hpp"
#include "newcomer_groups.hpp"

namespace morphvq {
namespace {

constexpr int neighbours_listed = 5;

/// What the chosen kind of variables says of the new specimens, one entry each.
struct NewcomerPlaces {
  Vector outside;
  std::vector<std::vector<Neighbour>> neighbours;
  GroupAssignments groups;
};

Cell group_cell(const Study& study, int member) {
  return study.group_by.empty() ? Cell() : study.columns.at(study.group_by)[member];
}

void note_newcomer_sizes(const Study& members, std::vector<Newcomer>& newcomers) {
  std::vector<double> sizes;
  sizes.reserve(members.summaries.size() + newcomers.size());
  for (const SpecimenSummary& summary : members.summaries) sizes.push_back(std::sqrt(summary.area));
  for (const Newcomer& newcomer : newcomers) sizes.push_back(std::sqrt(newcomer.summary.area));
  const std::vector<std::string> remarks = size_remarks(sizes);
  for (std::size_t i = 0; i < newcomers.size(); ++i) {
    const std::string& remark = remarks[members.names.size() + i];
    if (!remark.empty()) newcomers[i].summary.notes.push_back(remark);
  }
}

Morphospace joint_morphospace(const Store& analysis, const std::string& kind, const Matrix& members,
                              const Matrix& newcomers) {
  constexpr Index plotted_components = 20;
  const Index count = std::min(plotted_components, members.cols());
  MatrixD scores(members.rows() + newcomers.rows(), count);
  scores << members.leftCols(count).cast<double>(), newcomers.leftCols(count).cast<double>();
  return {kind,
          first_indices(scores.rows()),
          {scores, analysis.read<VectorD>("components/" + kind + "/variances")}};
}

ResultTable outside_table(const std::vector<std::string>& names) {
  ResultTable table{"outside.csv",
                    "Outside the components",
                    "How far each specimen lies from the span of all the members' components. Its "
                    "scores leave this out, and its distances to the members include it.",
                    {"specimen"},
                    {}};
  table.columns.insert(table.columns.end(), variable_kinds.begin(), variable_kinds.end());
  for (const std::string& name : names) table.rows.push_back({name});
  return table;
}

/// Also adds the scores of every kind to the projection.
NewcomerPlaces place_newcomers(const Store& analysis, const std::vector<Newcomer>& newcomers,
                               const std::string& chosen, Projection& projection) {
  std::vector<std::string> names;
  std::vector<SpecimenVariables> variables;
  for (const Newcomer& newcomer : newcomers) {
    names.push_back(newcomer.name);
    variables.push_back(newcomer.variables);
  }
  NewcomerPlaces places;
  ResultTable outside = outside_table(names);
  for (const std::string kind : variable_kinds) {
    const FrozenMorphospace space(analysis, kind);
    const ProjectedScores projected = space.project(variables);
    projection.findings.score_tables.push_back(
        {"scores/" + kind + ".csv", names, projected.scores});
    projection.study.morphospaces.push_back(
        joint_morphospace(analysis, kind, space.members().scores, projected.scores));
    for (Index i = 0; i < projected.outside.size(); ++i) {
      outside.rows[i].emplace_back(double{projected.outside[i]});
    }
    if (kind != chosen) continue;
    places.outside = projected.outside;
    places.neighbours.resize(names.size());
    parallel_for(names.size(), [&](int i) {
      places.neighbours[i] = space.nearest(variables[i], neighbours_listed);
    });
    places.groups = assign_groups(projection.study, space.members(), projected.leading);
  }
  projection.findings.tables.push_back(std::move(outside));
  return places;
}

/// A probability only compares the groups, so it can be high for a stranger to them all.
void judge_assignments(const Study& study, GroupAssignments& groups,
                       std::vector<Newcomer>& newcomers, std::vector<std::string>& cautions) {
  const double least_typical = std::max(0.05, groups.least);
  std::vector<std::string> unusual;
  for (std::size_t i = 0; i < newcomers.size(); ++i) {
    std::vector<GroupChance>& chances = groups.chances[i];
    if (newcomers[i].summary.flagged) chances.clear();
    if (chances.empty() || chances.front().typicality > least_typical) continue;
    newcomers[i].summary.notes.push_back(fmt::format(
        "unusual for {}, and may be of none of the groups", study.groups[chances.front().group]));
    unusual.push_back(newcomers[i].name);
  }
  if (unusual.empty()) return;
  cautions.insert(
      cautions.begin(),
      fmt::format("Unusual even for their likeliest group, and perhaps of none ({}): {}.",
                  unusual.size(), some_names(unusual)));
}

ResultTable newcomers_table(const Study& study, const std::vector<Newcomer>& newcomers,
                            const NewcomerPlaces& places) {
  ResultTable table{"specimens.csv",
                    "",
                    "",
                    {"specimen", "file", "status", "mirrored", "area", "note", "area_mm2", "misfit",
                     "group", "probability", "typicality", "nearest", "distance", "outside"},
                    {}};
  for (int i = 0; i < std::ssize(newcomers); ++i) {
    const SpecimenSummary& summary = newcomers[i].summary;
    const std::optional<double> scale = newcomers[i].millimetres_per_unit;
    std::vector<Cell> row{newcomers[i].name,
                          newcomers[i].file,
                          summary.flagged ? "flagged" : "ok",
                          summary.mirrored ? 1.0 : 0.0,
                          summary.area,
                          fmt::format("{}", fmt::join(summary.notes, "; ")),
                          scale ? Cell(summary.area * *scale * *scale) : Cell(),
                          std::round(100 * summary.misfit) / 100};
    if (const auto& chances = places.groups.chances[i]; chances.empty()) {
      row.insert(row.end(), 3, Cell());
    } else {
      const GroupChance& best = chances.front();
      row.insert(row.end(), {study.groups[best.group], best.probability, best.typicality});
    }
    const Neighbour& nearest = places.neighbours[i].front();
    row.insert(row.end(),
               {study.names[nearest.specimen], nearest.distance, double{places.outside[i]}});
    table.rows.push_back(std::move(row));
  }
  return table;
}

ResultTable probabilities_table(const Study& study, const std::vector<Newcomer>& newcomers,
                                const GroupAssignments& groups) {
  ResultTable table{"probabilities.csv",
                    fmt::format("Probability of each {}", study.group_by),
                    "The probability assumes that the specimen is of one of these groups. Its "
                    "typicality is the share of the members that lie as far from their own group "
                    "as it does from this one.",
                    {"specimen", "group", "probability", "typicality"},
                    {}};
  for (std::size_t i = 0; i < newcomers.size(); ++i) {
    for (const GroupChance& chance : groups.chances[i]) {
      table.rows.push_back(
          {newcomers[i].name, study.groups[chance.group], chance.probability, chance.typicality});
    }
  }
  return table;
}

ResultTable nearest_table(const Study& study, const std::vector<Newcomer>& newcomers,
                          const NewcomerPlaces& places, const std::string& kind) {
  ResultTable table{"nearest.csv",
                    "Nearest members",
                    fmt::format("By their distance in the {} variables.", kind),
                    {"specimen", "rank", "member", "group", "distance", "status"},
                    {}};
  for (std::size_t i = 0; i < newcomers.size(); ++i) {
    double rank = 0;
    for (const auto& [member, distance] : places.neighbours[i]) {
      table.rows.push_back({newcomers[i].name, ++rank, study.names[member],
                            group_cell(study, member), distance,
                            study.summaries[member].flagged ? "flagged" : "ok"});
    }
  }
  return table;
}

std::string newcomer_headline(const Study& study, const Newcomer& newcomer,
                              const std::vector<GroupChance>& chances, int nearest) {
  if (newcomer.summary.flagged) {
    return fmt::format("{} is flagged, and is given no group: {}.", newcomer.name,
                       fmt::join(newcomer.summary.notes, "; "));
  }
  const std::string lies = "lies nearest to " + study.names[nearest] +
                           (study.summaries[nearest].flagged ? ", which is flagged" : "");
  if (chances.empty()) return fmt::format("{} {}.", newcomer.name, lies);
  const GroupChance& best = chances.front();
  return fmt::format("{} is most like {} (probability {:.3g}, typicality {:.2g}), and {}.",
                     newcomer.name, study.groups[best.group], best.probability, best.typicality,
                     lies);
}

void append_newcomer(const Newcomer& newcomer, Study& study) {
  study.names.push_back(newcomer.name);
  study.summaries.push_back(newcomer.summary);
  study.centroid_sizes.push_back(centroid_size(newcomer.variables.dense_points) *
                                 newcomer.file_scale * newcomer.millimetres_per_unit.value_or(1));
  for (auto& column : study.columns) column.second.emplace_back();
}

std::string joint_size_problem(const Study& members, const std::vector<Newcomer>& newcomers) {
  if (std::string problem = find_size_problem(members); !problem.empty()) return problem;
  const auto scales = members.columns.find("scale");
  const bool members_have_scales =
      scales != members.columns.end() && !scales->second[members.studied.front()].empty();
  const auto is_unlike = [&](const Newcomer& newcomer) {
    return newcomer.millimetres_per_unit.has_value() != members_have_scales;
  };
  if (std::ranges::none_of(newcomers, is_unlike)) return "";
  return "only some of the members and new specimens have a scale. Give all their millimetres per "
         "file unit with --groups.";
}

}  // namespace

Projection project_newcomers(const Store& analysis, Study members, std::vector<Newcomer> newcomers,
                             const std::string& kind, Findings findings) {
  const auto first_new = static_cast<int>(members.names.size());
  Projection projection{std::move(members), first_new, kind, {}, std::move(findings)};
  Study& study = projection.study;
  NewcomerPlaces places = place_newcomers(analysis, newcomers, kind, projection);
  study.size_problem = joint_size_problem(study, newcomers);
  note_newcomer_sizes(study, newcomers);
  judge_assignments(study, places.groups, newcomers, projection.findings.cautions);

  std::vector<ResultTable>& tables = projection.findings.tables;
  tables.insert(tables.begin(), {newcomers_table(study, newcomers, places),
                                 nearest_table(study, newcomers, places, kind)});
  std::vector<std::string>& headlines = projection.findings.headlines;
  if (!study.groups.empty()) {
    tables.insert(tables.begin(), probabilities_table(study, newcomers, places.groups));
    headlines.push_back(fmt::format(
        "Groups are predicted from the {} variables, by a rule that finds the {} of {:.0f}% of "
        "held-out members.",
        kind, study.group_by, 100 * places.groups.accuracy));
  }
  for (std::size_t i = 0; i < newcomers.size(); ++i) {
    projection.nearest.push_back(places.neighbours[i].front().specimen);
    headlines.push_back(
        newcomer_headline(study, newcomers[i], places.groups.chances[i], projection.nearest[i]));
    append_newcomer(newcomers[i], study);
  }
  return projection;
}

}  // namespace morphvq
