#pragma once
#include <filesystem>
#include <vector>

#include "kernels/device.hpp"
#include "morphvq/io/landmarks.hpp"
#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

/// Carries the templates' landmarks through the limit shape of a finished run to every specimen,
/// onto the faces of its own mesh. Several templates' estimates are combined robustly; a template
/// keeps the points that it was given. Throws SharedInputError if a template is not in the run or
/// its points lie far off its surface. Collective.
[[nodiscard]] std::vector<LandmarkSet> transfer_landmarks(
    const Communicator& comm, kernels::Device& device, const std::filesystem::path& run,
    const std::vector<LandmarkSet>& templates);

}  // namespace morphvq
