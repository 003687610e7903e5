#pragma once
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kernels/device.hpp"
#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

struct ProjectRequest {
  std::filesystem::path run;
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;
  std::optional<std::filesystem::path> groups;  ///< Of the members, the new specimens, or both.
  std::optional<std::string> group_by;
  std::string variables = "combined";  ///< The kind that decides groups and nearest members.
  std::vector<std::filesystem::path> templates;
};

/// Places new specimens in a finished analysis, which is only read. Collective.
void project_specimens(const Communicator& comm, kernels::Device& device,
                       const ProjectRequest& request);

}  // namespace morphvq
