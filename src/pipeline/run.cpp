#include "morphvq/pipeline/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "morphvq/io/table.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/stage_log.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/conclusions.hpp"
#include "morphvq/pipeline/stages.hpp"
#include "morphvq/study/exports.hpp"
#include "morphvq/study/manual_landmarks.hpp"

namespace morphvq {
namespace {

std::filesystem::path timings_file(const Job& job) { return job.folder.root() / "timings.csv"; }

void report_alignment(const Job& job, const RunState& state, const StageLog& log) {
  const auto mirrored = std::count_if(state.summaries.begin(), state.summaries.end(),
                                      [](const SpecimenSummary& s) { return s.mirrored; });
  log.say(fmt::format("  The shapes {} (asymmetry {:.2f}); {} of {} mirrored.",
                      state.alignment.handed ? "have a left and a right" : "show no handedness",
                      state.alignment.asymmetry, mirrored, job.size()));
  for (int shape = 0; shape < job.size(); ++shape) {
    if (!state.summaries[shape].flagged) continue;
    log.say(fmt::format("  Flagged {}: {}.", job.collection.names[shape],
                        fmt::join(state.summaries[shape].notes, "; ")));
  }
}

void run_stages(const Job& job, StageLog& log) {
  const Settings& settings = job.settings;
  RunState state;
  const auto run_if = [&](bool wanted, const std::string& name, auto stage) {
    if (!wanted) return log.skip(name);
    log.run(name, [&](const Progress& progress) { stage(job, state, progress); });
  };
  log.run("prepare", [&](const Progress& progress) { prepare_stage(job, progress); });
  log.run("eigenbasis", [&](const Progress& progress) { eigenbasis_stage(job, progress); });
  run_if(true, "align", align_stage);
  report_alignment(job, state, log);
  run_if(settings.anchored, "register", register_stage);
  run_if(settings.learn, "learn", learn_stage);
  run_if(true, "zoomout", zoomout_stage);
  run_if(true, "fit", fit_stage);
  log.run("write", [&](const Progress& progress) {
    if (!job.comm.is_root()) return;
    // The other tables can be made again from analysis.h5; an earlier run's times would linger.
    std::filesystem::remove(timings_file(job));
    write_analysis(job, state, progress);
  });
}

void write_timings(const std::filesystem::path& file, const std::vector<StageTime>& times) {
  CsvWriter table({"stage", "seconds", "peak_mib"});
  for (const StageTime& time : times) {
    table.text(time.stage)
        .number(std::round(1000 * time.seconds) / 1000)
        .number(std::round(time.peak_mib));
    table.end_row();
  }
  table.save(file);
}

}  // namespace

void run_analysis(const Communicator& comm, kernels::Device& device, const RunRequest& request) {
  throw_any_problems(comm, problems(request.settings));
  StageLog log(comm);
  log.say(fmt::format("morphvq {}: preset {}, {} × {} (ranks × threads), {}", MORPHVQ_VERSION,
                      request.settings.preset, comm.size(), thread_count(), device.name()));
  Collection collection;
  log.run("check", [&](const Progress& progress) {
    collection = check_collection(comm, request.inputs, request.study.groups, progress);
    share_input_errors(comm, [&] { check_design(request.study, collection.names); });
    check_manual_landmarks(comm, request.study, collection.names, collection.files);
  });
  for (const std::string& remark : collection.remarks) log.say("  " + remark);

  const Job job{comm, device, request.settings, collection,
                RunFolder(request.output, collection, request.settings)};
  bool finished = false;
  share_input_errors(comm, [&] {
    if (!comm.is_root()) return;
    job.folder.claim();
    finished = job.folder.is_finished();
  });
  finished = comm.broadcast(finished);
  if (finished) {
    log.say("This analysis is already finished.");
  } else {
    run_stages(job, log);
    log.print_times();
  }
  if (comm.is_root()) {
    write_tables(job);
    const std::filesystem::path timings = timings_file(job);
    if (!finished || !std::filesystem::exists(timings)) write_timings(timings, log.times());
    if (!request.keep_checkpoints) job.folder.remove_checkpoints();
  }
  comm.barrier();
  export_specimens(comm, open_analysis(request.output), request.output);
  draw_conclusions(comm, device, request.output, request.study, request.output);
  log.say(fmt::format("Results for {} specimens are in {}", job.size(), request.output.string()));
}

}  // namespace morphvq
