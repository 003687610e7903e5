#pragma once
#include <optional>
#include <vector>

#include "morphvq/pipeline/stages.hpp"

namespace morphvq {

/// How many of the panel's most central members a fragment is tried on.
inline constexpr int members_for_fragments = 8;

/// The last step for one specimen, be it a run's member or new to a finished analysis. Any thread
/// may call its members.
class SpecimenFitter {
 public:
  /// The job and the state must outlive it. `central` are the posed vertices of those members, and
  /// may be left out if no specimen is partial.
  SpecimenFitter(const Job& job, const RunState& state, std::vector<OrientedSamples> central);

  /// The specimen's place on the limit shape, taking it for whole and unguided.
  [[nodiscard]] Matrix embedding(int shape, const TriangleMesh& posed) const;

  /// All but its maps. `guide_places` are the reference's guide points on the limit shape.
  [[nodiscard]] FittedSpecimen fit(int shape, const Matrix& guide_places = {}) const;

 private:
  [[nodiscard]] LatentFit fit_fields(int shape, const SurfaceFields& fields, Hints hints) const;

  const Job& job_;
  const RunState& state_;
  std::vector<OrientedSamples> central_;
  std::optional<FrozenPanel> panel_;
};

}  // namespace morphvq
