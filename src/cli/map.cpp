#include "commands.hpp"

namespace morphvq {

Command add_map_command(CLI::App& app) {
  return {app.add_subcommand("map"), [](const Communicator&) {}};
}

}  // namespace morphvq
