#pragma once
#include <CLI/CLI.hpp>
#include <functional>

#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

/// A subcommand with its options, and what every rank does once they are parsed.
struct Command {
  CLI::App* options = nullptr;
  std::function<void(const Communicator&)> execute;
};

[[nodiscard]] Command add_run_command(CLI::App& app);
[[nodiscard]] Command add_landmarks_command(CLI::App& app);
[[nodiscard]] Command add_synth_command(CLI::App& app);

}  // namespace morphvq
