#pragma once
#include "morphvq/study/atlas.hpp"

namespace morphvq {

/// Aligned meshes, transforms and dense correspondences: what no grouping changes. Collective.
void export_specimens(const Communicator& comm, const Store& analysis,
                      const std::filesystem::path& folder);

/// Mean shapes and heat maps.
void export_atlas(const Study& study, const Atlas& atlas, const std::filesystem::path& folder);

}  // namespace morphvq
