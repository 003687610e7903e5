#pragma once
#include "morphvq/study/atlas.hpp"

namespace morphvq {

/// Writes one page that holds the whole analysis and works offline. Collective.
void write_report(const Communicator& comm, const std::filesystem::path& file,
                  const Store& analysis, const Study& study, const Findings& findings,
                  const Atlas& atlas, const std::filesystem::path& timings);

}  // namespace morphvq
