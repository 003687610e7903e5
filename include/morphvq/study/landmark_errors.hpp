#pragma once
#include "morphvq/analysis/landmark_transfer.hpp"
#include "morphvq/study/study.hpp"

namespace morphvq {

/// Carries each set's landmarks from a few others, one at a time, and tabulates their distances
/// from its own: by the maps, and by the pseudolandmark nearest to each, as Thomas et al. 2023 do
/// for auto3dgm. No set is scored from a set of the same individual. Collective.
void add_landmark_errors(const Communicator& comm, kernels::Device& device, const Store& analysis,
                         const std::vector<EmbeddedLandmarks>& sets,
                         const std::vector<std::string>& labels, const Study& study,
                         Findings& findings);

}  // namespace morphvq
