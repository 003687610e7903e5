#pragma once
#include <vector>

#include "morphvq/analysis/frozen_morphospace.hpp"
#include "morphvq/study/study.hpp"

namespace morphvq {

struct GroupChance {
  int group = 0;
  double probability = 0;
  double typicality = 0;
};

struct GroupAssignments {
  /// For each new specimen every group, the likeliest first.
  std::vector<std::vector<GroupChance>> chances;
  double accuracy = 0;  ///< For held-out members.
  double least = 0;     ///< The typicality of a specimen beyond every member.
};

/// By one specimen of each individual in the study's groups, if it has any.
[[nodiscard]] GroupAssignments assign_groups(const Study& study, const LeadingScores& members,
                                             const LeadingScores& newcomers);

}  // namespace morphvq
