#include <fmt/format.h>

#include <algorithm>

#include "morphvq/pipeline/stage_plan.hpp"

namespace morphvq {
namespace {

void run_or_restore(const Job& job, const Stage& stage, RunState& state, CheckpointIndex& index,
                    const Progress& progress) {
  job.checkpoints.begin_stage(stage.name, stage.reads);
  if (stage.makes == nullptr) {
    stage.run(job, state, progress);
    return job.checkpoints.add_result(stage.reads);
  }
  const StateParts made = stage.makes(job, state);
  const StateFile file(job, stage.name, made);
  std::optional<Digest> digest = file.restore();
  if (digest) {
    job.log.remark("is reused");
  } else {
    // It must not vouch for files of its specimens that are about to be replaced.
    if (job.comm.is_root()) std::filesystem::remove(file.path());
    stage.run(job, state, progress);
    digest = file.save();
  }
  job.checkpoints.add_result(std::to_string(*digest));
  index.keep(file.path());
}

void index_specimens(const Job& job, CheckpointIndex& index) {
  for (int shape = 0; shape < job.size(); ++shape) {
    index.keep(surface_checkpoint(job, shape).path());
    index.archive(original_checkpoint(job, shape), specimen_path(shape, "surface/original"));
    index.archive(basis_checkpoint(job, shape), specimen_path(shape, "basis"));
    index.archive(maps_checkpoint(job, shape), specimen_path(shape, "maps"));
  }
}

void report_alignment(const Job& job, const RunState& state) {
  const auto mirrored = std::count_if(state.summaries.begin(), state.summaries.end(),
                                      [](const SpecimenSummary& s) { return s.mirrored; });
  job.log.say(fmt::format("  The shapes {} (asymmetry {:.2f}); {} of {} mirrored.",
                          state.alignment.handed ? "have a left and a right" : "show no handedness",
                          state.alignment.asymmetry, mirrored, job.size()));
}

void report_new_flags(const Job& job, const RunState& state, std::vector<bool>& reported) {
  for (int shape = 0; shape < std::ssize(state.summaries); ++shape) {
    if (!state.summaries[shape].flagged || reported[shape]) continue;
    reported[shape] = true;
    job.log.say(fmt::format("  Flagged {}: {}.", job.collection.names[shape],
                            fmt::join(state.summaries[shape].notes, "; ")));
  }
}

}  // namespace

void run_stages(const Job& job, const std::vector<Stage>& plan, StageLog& log,
                const std::filesystem::path& folder) {
  RunState state;
  CheckpointIndex index;
  std::vector<bool> reported(job.size(), false);
  for (const Stage& stage : plan) {
    if (!stage.wanted) {
      log.skip(stage.name);
      continue;
    }
    log.run(stage.name,
            [&](const Progress& progress) { run_or_restore(job, stage, state, index, progress); });
    if (stage.run == align_stage) report_alignment(job, state);
    report_new_flags(job, state, reported);
  }
  log.run("write", [&](const Progress& progress) {
    if (!job.comm.is_root()) return;
    index_specimens(job, index);
    job.checkpoints.index(job.folder.fingerprint()).save(index);
    write_analysis(job, state, folder, progress);
  });
}

}  // namespace morphvq
