#pragma once
#include "morphvq/study/study.hpp"

namespace morphvq {

/// Tabulates the stored bijective coverage of the maps, before and after Consistent ZoomOut.
void add_map_coverage(const Store& analysis, const Study& study, Findings& findings);

}  // namespace morphvq
