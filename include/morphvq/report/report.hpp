#pragma once
#include <functional>

#include "morphvq/study/atlas.hpp"
#include "morphvq/study/projection.hpp"

namespace morphvq {

/// Writes one page that holds the whole analysis and works offline. Collective.
void write_report(const Communicator& comm, const std::filesystem::path& file,
                  const Store& analysis, const Study& study, const Findings& findings,
                  const Atlas& atlas, const std::filesystem::path& timings);

/// Gives a new specimen's mesh and embedding, on any thread.
using NewSurfaceSource = std::function<SpecimenSurface(int newcomer)>;

/// The same page for new specimens among the members, of which only a few have their meshes.
void write_projection_report(const std::filesystem::path& file, const Store& analysis,
                             const Projection& projection, const NewSurfaceSource& surface_of);

}  // namespace morphvq
