#pragma once
#include <string>
#include <vector>

#include "morphvq/analysis/own_members.hpp"

namespace morphvq {

/// Specimens in the leading components of a morphospace, one a row.
struct LeadingScores {
  Matrix scores;
  Vector remainders;  ///< The length of all that those components leave out.

  static void fields(auto& self, auto&& visit) {
    visit("scores", self.scores);
    visit("remainders", self.remainders);
  }
};

struct ProjectedScores {
  Matrix scores;   ///< A column for each component of the analysis.
  Vector outside;  ///< The distance from the span of all those components.
  LeadingScores leading;
};

struct Neighbour {
  int specimen = 0;
  double distance = 0;  ///< In all variables, so with what lies outside the components.
};

/// The map from one kind of shape variables to an analysis's scores, x ↦ (x − centre) · axesᵀ. It
/// stops growing once there are more members than variables, but for their 200 leading scores.
class FrozenMorphospace {
 public:
  /// The analysis must outlive it.
  FrozenMorphospace(const Store& analysis, std::string kind);

  [[nodiscard]] const LeadingScores& members() const { return members_; }
  [[nodiscard]] ProjectedScores project(const std::vector<SpecimenVariables>& specimens) const;

  /// Up to `count` members, the nearest first. The leading scores bound each distance from below,
  /// and only the members that those bounds leave in doubt are read. Thread-safe.
  [[nodiscard]] std::vector<Neighbour> nearest(const SpecimenVariables& specimen, int count) const;

 private:
  /// Less the centre, as one row.
  [[nodiscard]] Matrix offset_of(const SpecimenVariables& specimen) const;

  const Store& analysis_;
  std::string kind_;
  VectorD weights_;
  VectorD centre_;
  Matrix axes_;  ///< (components that hold any variance, variables)
  Index component_count_;
  LeadingScores members_;
};

/// Writes `projection/KIND` for each of variable_kinds, whose components these are. Only what the
/// root writes is whole. Collective.
void freeze_morphospaces(const OwnMembers& members,
                         const std::vector<PrincipalComponents>& components,
                         const DatasetSink& analysis);

}  // namespace morphvq
