#include <fmt/format.h>

#include <memory>
#include <string>

#include "commands.hpp"
#include "morphvq/analysis/landmark_transfer.hpp"
#include "morphvq/parallel/shared_errors.hpp"

namespace morphvq {
namespace {

struct LandmarksOptions {
  std::string run;
  std::vector<std::string> templates;
  std::string output;
  std::string device;
};

void carry_landmarks(const Communicator& comm, const LandmarksOptions& options) {
  const auto file = std::filesystem::path(options.output) / "landmarks.csv";
  std::vector<LandmarkSet> templates;
  share_input_errors(comm, [&] {
    templates = read_landmarks({options.templates.begin(), options.templates.end()});
    for (const std::string& given : options.templates) {
      if (std::filesystem::exists(file) && std::filesystem::equivalent(given, file)) {
        throw InputError(fmt::format(
            "the result would replace the templates in {}. Choose another folder with -o.", given));
      }
    }
  });
  kernels::Device& device = start_device(comm, options.device);
  const auto sets = transfer_landmarks(comm, device, options.run, templates);
  if (!comm.is_root()) return;
  write_landmarks(file, sets);
  fmt::print(stderr, "Device: {3}\n{0} landmarks on each of {1} specimens are in {2}\n",
             sets.front().labels.size(), sets.size(), file.string(), device.name());
}

}  // namespace

Command add_landmarks_command(CLI::App& app) {
  const auto options = std::make_shared<LandmarksOptions>();
  CLI::App* landmarks =
      app.add_subcommand("landmarks", "Carry templates' landmarks to every specimen");
  landmarks->add_option("RUN", options->run, "The folder of a finished run")->required();
  landmarks
      ->add_option("--templates", options->templates,
                   "Tables specimen,landmark,x,y,z for one or more specimens of the run")
      ->required();
  landmarks->add_option("-o,--output", options->output, "The folder for landmarks.csv")->required();
  add_device_option(*landmarks, options->device);
  landmarks->footer("Example: morphvq landmarks analysis --templates placed.csv -o carried");
  return {landmarks, [options](const Communicator& comm) { carry_landmarks(comm, *options); }};
}

}  // namespace morphvq
