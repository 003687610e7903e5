#pragma once
#include "kernels/device.hpp"
#include "morphvq/parallel/stage_log.hpp"
#include "morphvq/study/findings.hpp"
#include "morphvq/study/request.hpp"

namespace morphvq {

/// Says the headlines and cautions.
void tell_findings(const StageLog& log, const Findings& findings);

/// The statistics, mean shapes, heat maps and report of a finished run, written to `output`. Tells
/// the user the headlines and cautions. Collective.
void draw_conclusions(const Communicator& comm, kernels::Device& device,
                      const std::filesystem::path& run, const StudyRequest& request,
                      const std::filesystem::path& output);

/// The same in place of the folder's earlier statistics, which stay whole if anything fails.
void redo_conclusions(const Communicator& comm, kernels::Device& device,
                      const std::filesystem::path& run, StudyRequest request,
                      const std::filesystem::path& output);

}  // namespace morphvq
