#include "newcomer_groups.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "morphvq/base/random.hpp"
#include "morphvq/stats/group_assignment.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

/// A repeat scan would make its group look tighter than it is. Large groups are sampled, which
/// bounds the time.
Indices teaching_members(const Study& study) {
  constexpr std::size_t most_members = 2000;
  constexpr std::size_t fewest_of_a_group = 5;
  const std::size_t quota = study.studied.size() <= most_members
                                ? most_members
                                : std::max(fewest_of_a_group, most_members / study.groups.size());
  const auto count = static_cast<int>(study.studied.size());
  std::vector<std::set<int>> individuals(study.groups.size());
  Indices chosen;
  for (const int s : pick(study.studied, Random(study.seed, "teachers").distinct(count, count))) {
    if (study.group[s] < 0) continue;
    std::set<int>& seen = individuals[study.group[s]];
    if (seen.size() < quota && seen.insert(study.individual[s]).second) chosen.push_back(s);
  }
  std::ranges::sort(chosen);
  return chosen;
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
