#include <fmt/format.h>

#include <csignal>
#include <cstdlib>
#include <exception>
#include <vector>

#include "commands.hpp"
#include "morphvq/parallel/failure.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

std::string usage_error(const CLI::App* /*app*/, const CLI::Error& error) {
  return fmt::format("error: {}\nRun with --help for the options and an example.\n", error.what());
}

int dispatch(const Communicator& comm, int argc, char** argv) {
  CLI::App app("Correspondences, shape variables and landmarks from a folder of 3D scans of bones.",
               "morphvq");
  app.set_version_flag("--version", version_text,
                       "Name the build, the vector instructions and the GPU");
  app.footer(
      "Example: morphvq run scans/ -o analysis --groups specimens.csv\n"
      "Each command has a --help of its own.");
  app.failure_message(usage_error);
  app.require_subcommand(1);
  const std::vector commands{add_run_command(app),   add_landmarks_command(app),
                             add_stats_command(app), add_project_command(app),
                             add_map_command(app),   add_inspect_command(app),
                             add_synth_command(app)};
  int threads = 0;
  for (const Command& command : commands) {
    command.options
        ->add_option("--threads", threads,
                     "Threads a rank; by default, the rank's share of the cores")
        ->check(CLI::Range(1, 4096));
  }
  try {
    refuse_unknown_words(app, {argv + 1, argv + argc});
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (comm.is_root()) app.exit(error);
    return error.get_exit_code() == 0 ? EXIT_SUCCESS : exit_bad_input;
  }
  configure_threads(comm, threads);
  for (const Command& command : commands) {
    if (command.options->parsed()) command.execute(comm);
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace morphvq

int main(int argc, char** argv) {
  const morphvq::MpiSession session;
  const auto comm = morphvq::Communicator::world();
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size then fails a write, as a full disk does.
  try {
    const int status = morphvq::dispatch(comm, argc, argv);
    comm.barrier();  // Another rank may yet fail.
    return status;
  } catch (const std::exception& cause) {
    return morphvq::end_job(comm, cause);
  }
}
