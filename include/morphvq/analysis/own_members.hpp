#pragma once
#include <vector>

#include "morphvq/analysis/records.hpp"
#include "morphvq/stats/spread_pca.hpp"

namespace morphvq {

/// One rank's specimens of an analysis that is being written, in the order of `spread.numbers`.
struct OwnMembers {
  Communicator comm;
  SpreadRows spread;
  std::vector<SpecimenSummary> summaries;
  std::vector<Frame> frames;
  std::vector<SpecimenVariables> variables;
};

}  // namespace morphvq
