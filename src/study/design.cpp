#include "design.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model_columns.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/io/text.hpp"
#include "morphvq/stats/labels.hpp"
#include "specimen_table.hpp"

namespace morphvq {
namespace {

constexpr std::size_t fewest_studied = 3;

Indices selected_specimens(const SpecimenTable& table, std::string_view option,
                           const std::vector<std::string>& conditions) {
  Indices selected = table.select(option, conditions);
  if (!conditions.empty() && selected.size() < fewest_studied) {
    throw InputError(fmt::format("{} {} selects too few specimens ({}). Widen it to {} or more.",
                                 option, fmt::join(conditions, " "), selected.size(),
                                 fewest_studied));
  }
  return selected;
}

/// Removes the flagged specimens, unless too few would remain, and adds them to `removed`.
void leave_out_flagged(const Study& study, Indices& specimens, std::set<int>& removed) {
  Indices kept;
  Indices flagged;
  for (const int s : specimens) (study.summaries[s].flagged ? flagged : kept).push_back(s);
  if (kept.size() < fewest_studied) return;
  specimens = kept;
  removed.insert(flagged.begin(), flagged.end());
}

/// A copy would vouch for its original across folds. Declared as one individual, it is a repeat.
void count_duplicates_once(Study& study, Findings& findings) {
  // Of the files with one surface, the one that the table says most about stands for all.
  const auto known = [&](int s) {
    return std::ranges::count_if(study.columns,
                                 [s](const auto& column) { return !column.second[s].empty(); });
  };
  std::map<std::string, int> first_of;
  for (const int s : study.studied) {
    int& first = first_of.emplace(study.same_surface[s], s).first->second;
    if (known(s) > known(first)) first = s;
  }
  Indices kept;
  std::vector<std::string> pairs;
  for (const int s : study.studied) {
    const int first = first_of.at(study.same_surface[s]);
    if (study.individual[first] == study.individual[s]) {
      kept.push_back(s);
    } else {
      pairs.push_back(study.names[s] + " is " + study.names[first]);
    }
  }
  if (pairs.empty()) return;
  const bool enough_remain = kept.size() >= 3;
  if (enough_remain) study.studied = kept;
  findings.cautions.push_back(fmt::format(
      "Some files hold the same surface{} ({}): {}. Check their labels; give repeat scans the same "
      "`individual`.",
      enough_remain ? ", which the statistics count once" : "", pairs.size(), some_names(pairs)));
}

void choose_specimens(const SpecimenTable& table, const StudyRequest& request, Study& study,
                      Findings& findings) {
  study.studied = selected_specimens(table, "--subset", request.subset);
  study.reference = request.reference.empty()
                        ? study.studied
                        : selected_specimens(table, "--reference", request.reference);
  std::set<int> removed;
  if (!request.include_flagged) {
    leave_out_flagged(study, study.studied, removed);
    leave_out_flagged(study, study.reference, removed);
  }
  if (!removed.empty()) {
    findings.cautions.push_back(fmt::format(
        "Flagged specimens are left out of the statistics ({}): {}. `stats --include-flagged` "
        "keeps them.",
        removed.size(), some_names(pick(study.names, {removed.begin(), removed.end()}))));
  }
  count_duplicates_once(study, findings);
  Indices flagged = study.studied;
  std::erase_if(flagged, [&](int s) { return !study.summaries[s].flagged; });
  if (!flagged.empty()) {
    findings.cautions.push_back(
        fmt::format("Flagged specimens are in the statistics{} ({}): {}.",
                    request.include_flagged ? "" : ", as too few others remain", flagged.size(),
                    some_names(pick(study.names, flagged))));
  }
  if (!request.subset.empty()) {
    findings.methods.push_back(fmt::format("The statistics cover the {} specimens with {}.",
                                           study.studied.size(),
                                           fmt::join(request.subset, " and ")));
  }
  if (!request.reference.empty()) {
    findings.methods.push_back(fmt::format(
        "The mean shape and the principal axes are those of the {} specimens with {}, onto which "
        "the others were projected.",
        study.reference.size(), fmt::join(request.reference, " and ")));
  }
}

/// A specimen without an individual is one of its own.
Indices number_individuals(const Study& study) {
  std::vector<std::pair<int, std::string>> keys;
  const auto column = study.columns.find("individual");
  for (int s = 0; s < std::ssize(study.names); ++s) {
    const std::string name = column == study.columns.end() ? "" : column->second[s];
    keys.emplace_back(name.empty() ? s : -1, name);
  }
  return labels_of(keys);
}

/// How one column divides the studied specimens.
struct Grouping {
  std::map<std::string, Indices> groups;  ///< Those of two individuals or more.
  std::vector<std::string> singles;       ///< The other groups.
  Indices unlabelled;
};

Grouping grouping_by(const Study& study, const std::string& column) {
  std::map<std::string, Indices> members;
  for (const int s : study.studied) members[study.columns.at(column)[s]].push_back(s);
  Grouping grouping;
  for (const auto& [label, specimens] : members) {
    if (label.empty()) {
      grouping.unlabelled = specimens;
    } else if (label_count(labels_of(pick(study.individual, specimens))) < 2) {
      grouping.singles.push_back(label);
    } else {
      grouping.groups[label] = specimens;
    }
  }
  return grouping;
}

/// The first of the columns that looks like groups, rather than like measurements or names.
std::string likely_grouping(const SpecimenTable& table, const std::vector<std::string>& columns,
                            const Study& study) {
  for (const std::string& column : columns) {
    if (column == "side" || column == "individual" || column == "scale") continue;
    if (!study.columns.contains(column) || table.holds_numbers(column)) continue;
    const Grouping grouping = grouping_by(study, column);
    std::size_t grouped = 0;
    for (const auto& group : grouping.groups) grouped += group.second.size();
    if (grouping.groups.size() >= 2 && grouped >= grouping.singles.size()) return column;
  }
  return "";
}

void choose_group_by(const SpecimenTable& table, const StudyRequest& request, Study& study,
                     Findings& findings) {
  if (request.group_by) {
    study.group_by = table.find_column("--group-by", *request.group_by);
    return;
  }
  if (!request.groups) return;
  std::vector<std::string> candidates;
  candidates.reserve(study.model.size() + table.columns().size());
  for (const ModelTerm& term : study.model) candidates.push_back(term.variables.back());
  candidates.insert(candidates.end(), table.columns().begin(), table.columns().end());
  study.group_by = likely_grouping(table, candidates, study);
  findings.cautions.push_back(
      study.group_by.empty()
          ? "No column of the groups table looks like groups to compare. --group-by names one."
          : fmt::format("The groups are taken from the column {}. --group-by chooses another.",
                        study.group_by));
}

void caution_on_letter_case(const Study& study, Findings& findings) {
  std::map<std::string, std::set<std::string>> spellings;
  for (const std::string& label : study.columns.at(study.group_by)) {
    spellings[as_header(label)].insert(label);
  }
  for (const auto& [word, labels] : spellings) {
    if (labels.size() < 2) continue;
    findings.cautions.push_back(
        fmt::format("The labels {} differ only in letter case, and count as different groups.",
                    some_names({labels.begin(), labels.end()})));
  }
}

void form_groups(Study& study, Findings& findings) {
  study.group.assign(study.names.size(), -1);
  if (study.group_by.empty()) return;
  const Grouping grouping = grouping_by(study, study.group_by);
  caution_on_letter_case(study, findings);
  if (!grouping.unlabelled.empty()) {
    findings.cautions.push_back(fmt::format(
        "Specimens with no {} are left out of the comparisons of groups ({}): {}.", study.group_by,
        grouping.unlabelled.size(), some_names(pick(study.names, grouping.unlabelled))));
  }
  if (!grouping.singles.empty()) {
    findings.cautions.push_back(fmt::format(
        "Groups of one individual cannot be tested, and are left out of the comparisons ({}): {}.",
        grouping.singles.size(), some_names(grouping.singles)));
  }
  if (grouping.groups.size() < 2) {
    findings.cautions.push_back(
        fmt::format("No groups are compared: the column {} has fewer than two groups of two "
                    "individuals or more.",
                    study.group_by));
    study.group_by.clear();
    return;
  }
  for (const auto& [label, specimens] : grouping.groups) {
    for (const int s : specimens) study.group[s] = static_cast<int>(study.groups.size());
    study.groups.push_back(label);
  }
}

void read_covariates(const SpecimenTable& table, std::vector<std::string> factors, Study& study) {
  factors.insert(factors.end(), {study.group_by, "individual"});
  for (const ModelTerm& term : study.model) {
    for (const std::string& variable : term.variables) {
      if (variable == size_variable && !study.columns.contains(variable)) continue;
      const std::string column = table.find_column("--model", variable);
      if (std::find(factors.begin(), factors.end(), column) == factors.end() &&
          table.holds_numbers(column)) {
        study.covariates[column] = table.numbers(column);
      }
    }
  }
}

/// Only a single term is fitted without a dense matrix of specimens by levels.
void check_model_size(const Study& study) {
  constexpr Index most_entries = 5'000'000;
  if (study.model.size() < 2) return;
  const Index allowed = most_entries / std::ssize(study.studied);
  if (const int columns = count_model_columns(study); columns > allowed) {
    throw InputError(fmt::format(
        "--model has {} levels in all its terms, but {} specimens allow only {}. Drop a term, test "
        "one term alone, or choose fewer specimens with --subset.",
        columns, study.studied.size(), allowed));
  }
}

}  // namespace

void design_study(const StudyRequest& request, const std::vector<std::string>& excluded,
                  Study& study, Findings& findings) {
  const SpecimenTable table(request.groups, study.names, excluded, findings);
  for (const std::string& column : table.columns()) study.columns[column] = table.values(column);
  study.individual = number_individuals(study);
  choose_specimens(table, request, study, findings);

  const Formula formula = request.model ? parse_formula(*request.model) : Formula{};
  study.model = formula.terms;
  choose_group_by(table, request, study, findings);
  form_groups(study, findings);
  if (!request.model && !study.group_by.empty()) study.model = {{{study.group_by}}};
  read_covariates(table, formula.factors, study);
  check_model_size(study);
}

bool has_own_reference(const Study& study) {
  Indices unflagged = first_indices(std::ssize(study.names));
  std::erase_if(unflagged, [&](int s) { return study.summaries[s].flagged; });
  return study.reference != unflagged;
}

bool models_size(const Study& study) {
  return !study.columns.contains(size_variable) &&
         std::any_of(study.model.begin(), study.model.end(),
                     [](const ModelTerm& term) { return term.contains({{size_variable}}); });
}

}  // namespace morphvq
