#include <fmt/format.h>

#include <memory>
#include <string>

#include "commands.hpp"
#include "morphvq/analysis/landmark_templates.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/landmark_writers.hpp"
#include "morphvq/io/specimen_names.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/result_parts.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

struct LandmarksOptions {
  std::filesystem::path run;
  std::vector<std::filesystem::path> templates;
  std::filesystem::path output;
  int suggestions = 0;
  std::string device;
};

/// Where the carried landmarks go.
struct LandmarkOutputs {
  std::filesystem::path folder;

  [[nodiscard]] std::filesystem::path table() const { return folder / "landmarks.csv"; }
  [[nodiscard]] std::filesystem::path wide_table() const { return folder / "landmarks_wide.csv"; }
  [[nodiscard]] std::filesystem::path tps() const { return folder / "landmarks.tps"; }
  [[nodiscard]] std::filesystem::path markups(const std::string& specimen) const {
    return folder / "markups" / (specimen + ".mrk.json");
  }

  void refuse_to_replace(const std::filesystem::path& given) const {
    const std::filesystem::path file = std::filesystem::weakly_canonical(given);
    for (const auto& output :
         {table(), wide_table(), tps(), markups(file.stem().stem().string())}) {
      std::error_code absent;
      if (!std::filesystem::equivalent(file, output, absent)) continue;
      throw InputError(fmt::format(
          "the result would replace the templates in {}. Choose another folder with -o.",
          given.string()));
    }
  }

  /// Only a table that morphvq wrote has uncertainties.
  void refuse_files_in_the_way() const {
    if (ResultParts(folder).was_written(projection_part)) {
      throw InputError(fmt::format(
          "{} holds a projection, whose landmarks have the same file names. Choose another folder "
          "with -o.",
          folder.string()));
    }
    if (std::filesystem::exists(table()) &&
        read_bytes(table()).starts_with("specimen,landmark,x,y,z,uncertainty"))
      return;
    for (const auto& file : {table(), wide_table(), tps(), folder / "markups"}) {
      if (!std::filesystem::exists(file)) continue;
      throw InputError(
          fmt::format("{} is in the way of a result, and morphvq did not write it. Choose another "
                      "folder with -o.",
                      file.string()));
    }
  }

  void write(const std::vector<std::string>& names, const std::vector<std::string>& labels,
             const std::vector<CarriedLandmarks>& carried) const {
    std::vector<LandmarkSet> sets;
    std::vector<VectorD> uncertainties;
    for (std::size_t i = 0; i < names.size(); ++i) {
      sets.push_back({names[i], labels, carried[i].points});
      uncertainties.push_back(carried[i].uncertainties);
    }
    write_landmarks(table(), sets, uncertainties);
    parallel_for(sets.size(), [&](int i) { write_markups(markups(names[i]), sets[i]); });
    write_tps(tps(), sets);
    write_wide_csv(wide_table(), sets);
  }
};

void carry_templates(const Communicator& comm, const LandmarksOptions& options,
                     const Store& analysis, const std::vector<std::string>& names) {
  const LandmarkOutputs outputs{options.output};
  LandmarkCollection given;
  share_input_errors(comm, [&] {
    given = read_landmark_collection(options.templates);
    for (const std::filesystem::path& file : given.files) outputs.refuse_to_replace(file);
    outputs.refuse_files_in_the_way();
  });
  kernels::Device& device = start_device(comm, options.device);
  const Templates templates = check_templates(comm, device, analysis, given);
  const std::vector<CarriedLandmarks> carried = carry_to_all(comm, device, analysis, templates);
  if (!comm.is_root()) return;

  const std::vector<std::string> labels = pick(given.labels, carried.front().labels);
  outputs.write(names, labels, carried);
  fmt::print(stderr, "Device: {}\n", device.name());
  for (const std::string& caution : templates.cautions) fmt::print(stderr, "{}\n", caution);
  if (const Indices flagged = flagged_specimens(analysis); !flagged.empty()) {
    fmt::print(stderr,
               "These specimens are flagged in specimens.csv, so check their landmarks: {}.\n",
               some_names(pick(names, flagged)));
  }
  fmt::print(stderr, "{} landmarks on each of {} specimens are in {}\n", labels.size(),
             names.size(), outputs.table().string());
}

void execute_landmarks(const Communicator& comm, const LandmarksOptions& options) {
  std::optional<Store> analysis;
  std::vector<std::string> names;
  share_input_errors(comm, [&] {
    if (options.templates.empty() && options.suggestions == 0) {
      throw InputError("give --templates and -o, or ask for templates with --suggest");
    }
    analysis = open_analysis(options.run);
    names = analysis->read<InputRecord>("input").names;
  });
  if (options.suggestions == 0) {
    carry_templates(comm, options, *analysis, names);
  } else if (comm.is_root()) {
    for (const int specimen : suggest_templates(*analysis, options.suggestions)) {
      fmt::print("{}\n", names[specimen]);
    }
  }
}

}  // namespace

Command add_landmarks_command(CLI::App& app) {
  constexpr int most_suggestions = 100;
  const auto options = std::make_shared<LandmarksOptions>();
  CLI::App* landmarks =
      app.add_subcommand("landmarks", "Carry templates' landmarks to every specimen");
  landmarks->add_option("RUN", options->run, "The folder of a finished run")->required();
  CLI::Option* templates = landmarks->add_option(
      "--templates", options->templates,
      "Landmark files, or folders of them, for one or more specimens of the run");
  templates->needs(landmarks->add_option(
      "-o,--output", options->output, "The folder for landmarks.csv, and for the other formats"));
  landmarks
      ->add_option("--suggest", options->suggestions,
                   "Only name this many specimens that are most worth landmarking by hand")
      ->check(CLI::Range(1, most_suggestions))
      ->excludes(templates);
  add_device_option(*landmarks, options->device);
  landmarks->footer("Example: morphvq landmarks analysis --templates placed.csv -o carried");
  return {landmarks, [options](const Communicator& comm) { execute_landmarks(comm, *options); }};
}

}  // namespace morphvq
