#pragma once
#include "kernels/device.hpp"
#include "morphvq/parallel/communicator.hpp"
#include "morphvq/study/request.hpp"

namespace morphvq {

/// The statistics, mean shapes, heat maps and report of a finished run, written to `output`.
/// Collective.
void draw_conclusions(const Communicator& comm, kernels::Device& device,
                      const std::filesystem::path& run, const StudyRequest& request,
                      const std::filesystem::path& output);

}  // namespace morphvq
