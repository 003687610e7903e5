#pragma once
#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

#include "kernels/device.hpp"
#include "morphvq/parallel/communicator.hpp"
#include "morphvq/study/request.hpp"

namespace morphvq {

/// A subcommand with its options, and what every rank does once they are parsed. Its footer is
/// "Example: morphvq NAME ...".
struct Command {
  CLI::App* options = nullptr;
  std::function<void(const Communicator&)> execute;
};

[[nodiscard]] Command add_run_command(CLI::App& app);
[[nodiscard]] Command add_landmarks_command(CLI::App& app);
[[nodiscard]] Command add_stats_command(CLI::App& app);
[[nodiscard]] Command add_project_command(CLI::App& app);
[[nodiscard]] Command add_map_command(CLI::App& app);
[[nodiscard]] Command add_inspect_command(CLI::App& app);
[[nodiscard]] Command add_synth_command(CLI::App& app);

/// Adds the options of the statistics, which `run` and `stats` share.
void add_study_options(CLI::App& command, StudyRequest& request);

/// Adds --device, and later opens what it named and tells the user of a GPU that was passed over.
void add_device_option(CLI::App& command, std::string& wanted);
[[nodiscard]] kernels::Device& start_device(const Communicator& comm, const std::string& wanted);

/// Checks that an option's value is one of these, and suggests one for a misspelling.
[[nodiscard]] CLI::Validator one_of(const std::vector<std::string>& values);

/// Throws CLI::ValidationError, with a suggestion, unless the arguments start with a command and
/// name only its options.
void refuse_unknown_words(const CLI::App& app, const std::vector<std::string>& arguments);

/// What --version prints: the build, and what it uses of this machine.
[[nodiscard]] std::string version_text();

}  // namespace morphvq
