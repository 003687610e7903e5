#include "morphvq/pipeline/run.hpp"

#include <memory>
#include <optional>
#include <string>

#include "commands.hpp"
#include "morphvq/parallel/shared_errors.hpp"

namespace morphvq {
namespace {

struct RunOptions {
  std::vector<std::string> inputs;
  std::string output;
  StudyRequest study;
  std::optional<std::string> preset;
  std::optional<std::string> pairs;
  std::optional<std::string> config;
  std::optional<int> seed;
  std::string device;
  bool keep_checkpoints = false;
};

RunRequest make_request(const RunOptions& options) {
  Settings settings = options.config ? read_settings(*options.config, options.preset)
                                     : preset_settings(options.preset.value_or("default"));
  settings.pairs = options.pairs.value_or(settings.pairs);
  settings.seed = options.seed.value_or(settings.seed);
  return {{options.inputs.begin(), options.inputs.end()},
          options.output,
          options.study,
          settings,
          options.keep_checkpoints};
}

}  // namespace

Command add_run_command(CLI::App& app) {
  const auto options = std::make_shared<RunOptions>();
  CLI::App* run = app.add_subcommand("run", "Analyse a collection; the same command again resumes");
  run->add_option("INPUT", options->inputs, "Meshes (PLY, STL, OBJ, OFF), or folders of them")
      ->required();
  run->add_option("-o,--output", options->output, "The folder for the results")->required();
  add_study_options(*run, options->study);
  run->add_option("--preset", options->preset, "fast learns nothing; paper is the published method")
      ->check(CLI::IsMember({"default", "fast", "paper"}));
  run->add_option("--pairs", options->pairs, "Which pairs to compute; auto thins large collections")
      ->check(CLI::IsMember({"auto", "all"}));
  run->add_option("--config", options->config, "Settings in TOML, such as a run's settings.toml")
      ->check(CLI::ExistingFile);
  add_device_option(*run, options->device);
  run->add_option("--seed", options->seed, "Decides every random choice; 0 by default");
  run->add_flag("--keep-checkpoints", options->keep_checkpoints,
                "Keep the prepared meshes, so that other settings start from them");
  run->footer("Example: mpirun -n 2 morphvq run scans/ -o analysis");
  return {run, [options](const Communicator& comm) {
            RunRequest request;
            share_input_errors(comm, [&] { request = make_request(*options); });
            run_analysis(comm, start_device(comm, options->device), request);
          }};
}

}  // namespace morphvq
