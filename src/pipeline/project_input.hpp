#pragma once
#include <optional>

#include "morphvq/analysis/landmark_templates.hpp"
#include "morphvq/parallel/stage_log.hpp"
#include "morphvq/pipeline/collection.hpp"
#include "morphvq/pipeline/project.hpp"
#include "morphvq/pipeline/settings.hpp"
#include "morphvq/study/study.hpp"

namespace morphvq {

struct ProjectInput {
  Store analysis;
  Settings settings;  ///< The run's.
  Collection newcomers = {};
  Study members = {};
  Findings findings = {};
  std::optional<Templates> templates = {};
  std::vector<std::string> landmark_labels = {};
};

/// Reads and checks all that the request names, and that its output would harm nothing. Writes no
/// file. Throws SharedInputError. Collective.
[[nodiscard]] ProjectInput check_project_input(const Communicator& comm, kernels::Device& device,
                                               const ProjectRequest& request,
                                               const Progress& progress);

}  // namespace morphvq
