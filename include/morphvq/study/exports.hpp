#pragma once
#include "morphvq/study/atlas.hpp"

// Files for other programs, under `folder`/exports, as docs/exports.md describes them.
namespace morphvq {

inline constexpr std::string_view exports_folder = "exports";

/// Aligned meshes, transforms and dense correspondences: what no grouping changes. Collective.
void export_specimens(const Communicator& comm, const Store& analysis,
                      const std::filesystem::path& folder);

/// Mean shapes and heat maps.
void export_atlas(const Study& study, const Atlas& atlas, const std::filesystem::path& folder);

}  // namespace morphvq
