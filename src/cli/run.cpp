#include "morphvq/pipeline/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <sstream>
#include <string>

#include "commands.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/stop.hpp"
#include "morphvq/pipeline/borrowed_network.hpp"

namespace morphvq {
namespace {

struct RunOptions {
  std::vector<std::string> inputs;
  std::string output;
  StudyRequest study;
  Corrections corrections;
  std::optional<std::string> preset;
  std::optional<std::string> pairs;
  std::optional<std::string> config;
  std::optional<std::string> network;
  std::optional<int> seed;
  std::string device;
  std::optional<std::string> time_limit;
};

/// Zero if the text is not a duration. A bare number is none: Slurm would read minutes, PBS
/// seconds.
double duration_in_seconds(const std::string& text) {
  std::istringstream stream(text);
  double amount = 0;
  char unit = 0;
  stream >> amount >> unit;
  double seconds = 0;
  if (unit == ':') {
    double minutes = 0;
    stream >> minutes >> unit >> seconds;
    seconds = unit == ':' ? 3600 * amount + 60 * minutes + seconds : 0;
  } else if (const std::size_t place = std::string_view("smhd").find(unit);
             place != std::string_view::npos) {
    seconds = amount * std::array{1, 60, 3600, 86400}[place];
  }
  return stream && !(stream >> unit) ? seconds : 0;
}

std::optional<unsigned> parse_time_limit(const std::optional<std::string>& text) {
  constexpr double longest = 1e9;
  if (!text) return std::nullopt;
  const double seconds = duration_in_seconds(*text);
  if (seconds <= 0) {
    throw InputError(fmt::format(
        "--time-limit is \"{}\". Write it as 45s, 90m, 12h, 2d or hours:minutes:seconds.", *text));
  }
  return static_cast<unsigned>(std::ceil(std::min(seconds, longest)));
}

RunRequest make_request(const RunOptions& options) {
  Settings settings = options.config ? read_settings(*options.config, options.preset)
                                     : preset_settings(options.preset.value_or("default"));
  settings.pairs = options.pairs.value_or(settings.pairs);
  settings.seed = options.seed.value_or(settings.seed);
  std::shared_ptr<const BorrowedNetwork> network;
  if (options.network) {
    std::error_code absent;
    if (std::filesystem::equivalent(*options.network, options.output, absent)) {
      throw InputError(
          "--network names the run that -o would replace. Choose another folder with -o.");
    }
    network = std::make_shared<BorrowedNetwork>(borrow_network(*options.network, settings));
  }
  return {{options.inputs.begin(), options.inputs.end()},
          options.output,
          options.study,
          options.corrections,
          settings,
          options.config,
          network};
}

}  // namespace

Command add_run_command(CLI::App& app) {
  const auto options = std::make_shared<RunOptions>();
  CLI::App* run = app.add_subcommand("run", "Analyse a collection; the same command again resumes");
  run->add_option("INPUT", options->inputs,
                  fmt::format("Meshes ({}), or folders of them", readable_formats))
      ->required();
  run->add_option("-o,--output", options->output, "The folder for the results")->required();
  add_study_options(*run, options->study);
  run->add_option("--exclude", options->corrections.excluded, "Specimens to leave out");
  run->add_option("--guides", options->corrections.guides,
                  "Landmarks that set the pose and map of every specimen in them but the first");
  run->add_option("--preset", options->preset, "fast learns nothing; paper is the published method")
      ->check(one_of({"default", "fast", "paper"}));
  run->add_option("--pairs", options->pairs, "Which pairs to compute; auto thins large collections")
      ->check(one_of({"auto", "all"}));
  run->add_option("--config", options->config, "Settings in TOML, such as a run's settings.toml")
      ->check(CLI::ExistingFile);
  run->add_option("--network", options->network,
                  "An earlier run of the same kind of bone, whose network replaces training");
  add_device_option(*run, options->device);
  run->add_option("--seed", options->seed, "Decides every random choice; 0 by default");
  run->add_option(
      "--time-limit", options->time_limit,
      "Save the work and exit with status 75 after this long: 45s, 90m, 12h or H:MM:SS");
  run->footer("Example: mpirun -n 2 morphvq run scans/ -o analysis");
  return {run, [options](const Communicator& comm) {
            RunRequest request;
            share_input_errors(comm, [&] {
              accept_stop_requests(comm, parse_time_limit(options->time_limit));
              request = make_request(*options);
            });
            run_analysis(comm, start_device(comm, options->device), request);
          }};
}

}  // namespace morphvq
