#include <memory>

#include "commands.hpp"
#include "morphvq/pipeline/conclusions.hpp"

namespace morphvq {
namespace {

struct StatsOptions {
  std::filesystem::path run;
  std::optional<std::filesystem::path> output;
  StudyRequest study;
  std::string device;
};

}  // namespace

Command add_stats_command(CLI::App& app) {
  const auto options = std::make_shared<StatsOptions>();
  CLI::App* stats = app.add_subcommand("stats", "Redo a finished run's statistics and report");
  stats->add_option("RUN", options->run, "The folder of a finished run")->required();
  stats->add_option("-o,--output", options->output, "A folder for the results, in place of RUN");
  add_study_options(*stats, options->study);
  stats->add_option("--seed", options->study.seed,
                    "Decides the folds and the permutations; by default, the run's");
  add_device_option(*stats, options->device);
  stats->footer("Example: morphvq stats analysis --groups specimens.csv --group-by genus");
  return {stats, [options](const Communicator& comm) {
            redo_conclusions(comm, start_device(comm, options->device), options->run,
                             options->study, options->output.value_or(options->run));
          }};
}

}  // namespace morphvq
