#pragma once
#include <filesystem>
#include <vector>

#include "morphvq/pipeline/settings.hpp"
#include "morphvq/study/request.hpp"

namespace morphvq {

struct RunRequest {
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;
  StudyRequest study;
  Settings settings;
  bool keep_checkpoints = false;
};

/// The main job, from mesh files to a run folder. The same request again resumes. Collective.
void run_analysis(const Communicator& comm, kernels::Device& device, const RunRequest& request);

}  // namespace morphvq
