#include "morphvq/pipeline/project.hpp"

#include <memory>

#include "commands.hpp"
#include "morphvq/analysis/records.hpp"

namespace morphvq {

Command add_project_command(CLI::App& app) {
  const auto request = std::make_shared<ProjectRequest>();
  const auto device = std::make_shared<std::string>();
  CLI::App* project = app.add_subcommand("project", "Place new specimens in a finished analysis");
  project->add_option("RUN", request->run, "The folder of a finished run, which is only read")
      ->required();
  project->add_option("INPUT", request->inputs, "The new meshes, or folders of them")->required();
  project->add_option("-o,--output", request->output, "The folder for the results")->required();
  project->add_option("--groups", request->groups,
                      "A table of the members' groups, in place of the run's; or of the new "
                      "specimens' side and scale; or of both");
  project->add_option("--group-by", request->group_by,
                      "The column to predict; by default, the one that the run compared");
  project
      ->add_option("--variables", request->variables,
                   "The shape variables that decide the group and the nearest members")
      ->check(one_of({variable_kinds.begin(), variable_kinds.end()}))
      ->capture_default_str();
  project->add_option("--templates", request->templates,
                      "Landmarks of one or more members, to carry to the new specimens");
  add_device_option(*project, *device);
  project->footer("Example: morphvq project analysis fossil.ply -o fossil");
  return {project, [request, device](const Communicator& comm) {
            project_specimens(comm, start_device(comm, *device), *request);
          }};
}

}  // namespace morphvq
