#include "morphvq/pipeline/conclusions.hpp"

#include <toml++/toml.h>

#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/stage_log.hpp"
#include "morphvq/pipeline/kept_inputs.hpp"
#include "morphvq/pipeline/result_parts.hpp"
#include "morphvq/pipeline/run_lock.hpp"
#include "morphvq/report/report.hpp"
#include "morphvq/study/exports.hpp"
#include "morphvq/study/group_tests.hpp"
#include "morphvq/study/manual_landmarks.hpp"
#include "morphvq/study/map_coverage.hpp"

namespace morphvq {
namespace {

int seed_of_run(const Store& analysis) {
  return toml::parse(analysis.read<std::string>("settings"))["seed"].value_or(0);
}

}  // namespace

void tell_findings(const StageLog& log, const Findings& findings) {
  const auto tell = [&](const char* heading, const std::vector<std::string>& sentences) {
    if (!sentences.empty()) log.say(heading);
    for (const std::string& sentence : sentences) log.say("  " + sentence);
  };
  tell("Findings:", findings.headlines);
  tell("Cautions:", findings.cautions);
}

void draw_conclusions(const Communicator& comm, kernels::Device& device,
                      const std::filesystem::path& run, const StudyRequest& request,
                      const std::filesystem::path& output) {
  std::optional<Store> analysis;
  Findings findings;
  Study study;
  share_input_errors(comm, [&] {
    analysis = open_analysis(run);
    study = load_study(*analysis, request, findings);
    if (!request.seed) study.seed = seed_of_run(*analysis);
  });
  check_sides(study, findings);
  const auto landmark_files =
      add_manual_landmarks(comm, device, *analysis, request, study, findings);
  use_reference_axes(study);
  test_groups(comm, study, findings);
  add_map_coverage(*analysis, study, findings);
  const Atlas atlas = build_atlas(comm, device, *analysis, study, findings);
  if (comm.is_root()) {
    keep_inputs(request, study.group_by, output);
    write_tables(output, findings);
    export_atlas(study, atlas, output);
    keep_landmarks(landmark_files, output);
  }
  write_report(comm, output / "report.html", *analysis, study, findings, atlas,
               run / "timings.csv");
  tell_findings(StageLog(comm), findings);
}

void redo_conclusions(const Communicator& comm, kernels::Device& device,
                      const std::filesystem::path& run, StudyRequest request,
                      const std::filesystem::path& output) {
  // Before the lock, which would make a folder of a mistyped name.
  share_input_errors(comm, [&] {
    static_cast<void>(open_analysis(run));
    if (std::filesystem::exists(analysis_file(output)) &&
        !std::filesystem::equivalent(run, output)) {
      throw InputError(
          output.string() +
          " holds another run, whose statistics would be replaced. Choose another folder with -o.");
    }
  });
  const RunLock lock(comm, output);
  for (const std::string& remark : use_kept_inputs(run, request)) StageLog(comm).say(remark);
  const ResultParts results(output);
  if (comm.is_root()) results.discard(statistics_part);
  comm.barrier();
  draw_conclusions(comm, device, run, request, results.aside(statistics_part));
  comm.barrier();
  std::vector<std::filesystem::path> inputs = request.landmarks;
  for (const auto& file : {request.groups, request.semilandmarks}) {
    if (file) inputs.push_back(*file);
  }
  if (comm.is_root()) results.publish({statistics_part}, inputs);
  StageLog(comm).say("The report is " + (output / "report.html").string());
}

}  // namespace morphvq
