#include "commands.hpp"

namespace morphvq {

Command add_inspect_command(CLI::App& app) {
  return {app.add_subcommand("inspect"), [](const Communicator&) {}};
}

}  // namespace morphvq
