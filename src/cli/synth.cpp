#include "morphvq/synth/synth.hpp"

#include <fmt/format.h>

#include <memory>
#include <string>
#include <vector>

#include "commands.hpp"

namespace morphvq {

Command add_synth_command(CLI::App& app) {
  const auto settings = std::make_shared<SynthSettings>();
  const auto output = std::make_shared<std::string>();
  const auto family = std::make_shared<std::string>(settings->family);
  CLI::App* synth = app.add_subcommand("synth", "Make bones with known groups and landmarks");
  synth->add_option("-n,--count", settings->count, "How many")
      ->required()
      ->check(CLI::Range(1, 1'000'000));
  synth->add_option("-o,--output", *output, "The folder for meshes/, groups.csv and landmarks.csv")
      ->required();
  synth->add_option("--family", *family, "Ankle bones, or one of the harder cases")
      ->check(one_of({synth_families.begin(), synth_families.end()}))
      ->capture_default_str();
  synth->add_option("--vertices", settings->vertices, "About how many a bone has")
      ->check(CLI::Range(min_synth_vertices, max_synth_vertices))
      ->capture_default_str();
  synth->add_option("--seed", settings->seed, "Decides the bones")->capture_default_str();
  synth->footer("Example: morphvq synth -n 24 -o bones");
  return {synth, [settings, output, family](const Communicator& comm) {
            settings->family = *family;
            write_synthetic_collection(comm, *settings, *output);
            if (comm.is_root())
              fmt::print(stderr, "{} bones are in {}\n", settings->count, *output);
          }};
}

}  // namespace morphvq
