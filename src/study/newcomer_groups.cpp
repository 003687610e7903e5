#include "newcomer_groups.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "morphvq/stats/cross_validation.hpp"
#include "morphvq/stats/group_assignment.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

/// A repeat scan would make its group look tighter than it is. A sample bounds the time.
Indices teaching_members(const Study& study) {
  constexpr int most_members = 2000;
  std::set<std::pair<int, int>> seen;
  Indices distinct;
  for (const int s : study.studied) {
    if (study.group[s] >= 0 && seen.emplace(study.group[s], study.individual[s]).second)
      distinct.push_back(s);
  }
  return pick(distinct,
              stratified_sample(pick(study.group, distinct), first_indices(std::ssize(distinct)),
                                most_members, study.seed));
}

}  // namespace

GroupAssignments assign_groups(const Study& study, const LeadingScores& members,
                               const LeadingScores& newcomers) {
  GroupAssignments assignments;
  assignments.chances.resize(newcomers.scores.rows());
  if (study.groups.empty()) return assignments;
  const Indices teachers = teaching_members(study);
  const Indices labels = pick(study.group, teachers);
  const MatrixD known = pick_rows(members.scores.cast<double>(), teachers);
  const GroupProbabilities probabilities_of(known, labels, study.seed);
  const GroupTypicality typicality(known, members.remainders(teachers).cast<double>(), labels);
  assignments.accuracy = probabilities_of.accuracy();
  assignments.least = typicality.least();

  const MatrixD rows = newcomers.scores.cast<double>();
  const MatrixD probabilities = probabilities_of(rows);
  for (Index i = 0; i < rows.rows(); ++i) {
    std::vector<GroupChance>& chances = assignments.chances[i];
    for (int group = 0; group < probabilities.cols(); ++group) {
      chances.push_back({group, probabilities(i, group),
                         typicality(rows.row(i), newcomers.remainders[i], group)});
    }
    std::ranges::stable_sort(chances, std::greater(), &GroupChance::probability);
  }
  return assignments;
}

}  // namespace morphvq
