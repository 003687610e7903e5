#pragma once
#include "morphvq/pipeline/stages.hpp"

// Guide points: a few landmarks by which the user sets a specimen's pose and map.
namespace morphvq {

/// The reference's points first, under the collection's own names. Every other set has three or
/// more of its labels, not in a line. Throws SharedInputError. Collective.
[[nodiscard]] std::vector<LandmarkSet> read_guides(const Communicator& comm,
                                                   const std::vector<std::filesystem::path>& files,
                                                   const Collection& collection);

/// Turns each guided specimen so that its points lie on the reference's. The points decide on
/// mirroring only where they fit one hand clearly better, which takes at least four.
void pose_by_guides(const Job& job, Alignment& alignment);

/// The rows of the reference's embedding at its guide points.
[[nodiscard]] Matrix embed_guides(const LandmarkSet& reference, const PreparedSurface& surface,
                                  const Matrix& embedding);

/// What holds this specimen in its registration: nothing unless it is guided.
[[nodiscard]] Hints guide_pins(const std::vector<LandmarkSet>& guides, const std::string& specimen,
                               const Frame& frame, const Matrix& embedded_reference);

}  // namespace morphvq
