#pragma once
#include "morphvq/study/atlas.hpp"
#include "morphvq/study/common_mesh.hpp"

namespace morphvq {

/// Where the studied specimens vary, and where their groups differ. Collective.
[[nodiscard]] std::vector<HeatMap> make_heat_maps(const Communicator& comm, const Store& analysis,
                                                  const Study& study, const CommonMesh& common,
                                                  Findings& findings);

}  // namespace morphvq
