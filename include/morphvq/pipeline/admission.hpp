#pragma once
#include <vector>

#include "morphvq/analysis/own_members.hpp"
#include "morphvq/pipeline/stages.hpp"

// How new specimens enter a finished analysis: the counterpart of its alignment and screening.
namespace morphvq {

/// What that takes beyond a few of the members' surfaces.
struct Admission {
  bool handed = false;
  int unmirrored_side = 0;  ///< A Side: that of the common frame, if the run was told of any.
  ScreeningLimits limits;
  /// A short row for each member, by which to find those like a new specimen: before it is posed,
  /// and after.
  Matrix spectra;
  Matrix signatures;

  static void fields(auto& self, auto&& visit) {
    visit("handed", self.handed);
    visit("unmirrored_side", self.unmirrored_side);
    visit("limits", self.limits);
    visit("spectra", self.spectra);
    visit("signatures", self.signatures);
  }
};

/// Writes all that projecting needs, if the analysis is anchored. Collective.
void prepare_for_projecting(const Job& job, const RunState& state, const OwnMembers& members,
                            const std::vector<PrincipalComponents>& components,
                            const DatasetSink& analysis);

/// The vertices of the first `count` members of the panel, or of all if it has fewer.
[[nodiscard]] std::vector<OrientedSamples> central_members(const Store& analysis, int count);

/// Fills the poses, pseudolandmarks and summaries of the job's specimens, which are prepared and
/// have their eigenbases. `central` comes from central_members(). Collective.
void admit_newcomers(const Job& job, const Store& analysis,
                     const std::vector<OrientedSamples>& central, RunState& state,
                     const Progress& progress);

}  // namespace morphvq
