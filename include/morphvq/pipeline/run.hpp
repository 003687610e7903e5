#pragma once
#include <filesystem>
#include <optional>
#include <vector>

#include "morphvq/pipeline/collection.hpp"
#include "morphvq/pipeline/settings.hpp"
#include "morphvq/study/request.hpp"

namespace morphvq {

struct RunRequest {
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;
  StudyRequest study;
  Corrections corrections;
  Settings settings;
  std::optional<std::filesystem::path> config;          ///< Where the settings came from.
  std::shared_ptr<const BorrowedNetwork> network = {};  ///< To take the place of training.
};

/// The main job, from mesh files to a run folder. The same request again resumes. Collective.
void run_analysis(const Communicator& comm, kernels::Device& device, const RunRequest& request);

}  // namespace morphvq
