#include <fmt/format.h>

#include <algorithm>

#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/set_aside.hpp"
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

CheckpointIndex index_of_specimen(const Job& job, const SetAside& aside, int shape) {
  CheckpointIndex index;
  index.keep(surface_checkpoint(job, shape).path());
  index.archive(original_checkpoint(job, shape), specimen_path(shape, "surface/original"));
  index.archive(basis_checkpoint(job, shape), specimen_path(shape, "basis"));
  if (aside.is_empty()) {
    index.archive(maps_checkpoint(job, shape), specimen_path(shape, "maps"));
  } else {
    index.keep(maps_checkpoint(job, shape).path());  // The analysis numbers the partners otherwise.
  }
  return index;
}

/// `index` lists the stages' own files.
void save_index(const Job& job, const SetAside& aside, CheckpointIndex index) {
  const Indices owned = job.owned();
  ShapeTable<CheckpointIndex> parts(job.size());
  parallel_for(owned.size(),
               [&](int i) { parts[owned[i]] = index_of_specimen(job, aside, owned[i]); });
  share_with_all(job.comm, parts);
  if (!job.comm.is_root()) return;
  for (const CheckpointIndex& part : parts) {
    index.kept.insert(index.kept.end(), part.kept.begin(), part.kept.end());
    index.archived.insert(index.archived.end(), part.archived.begin(), part.archived.end());
  }
  job.checkpoints.index(job.folder.fingerprint()).save(index);
}

void report_screening(const Job& job, const RunState& state) {
  const auto mirrored = std::count_if(state.summaries.begin(), state.summaries.end(),
                                      [](const SpecimenSummary& s) { return s.mirrored; });
  job.log.say(fmt::format("  The shapes {} (asymmetry {:.2f}); {} of {} mirrored.",
                          state.alignment.handed ? "have a left and a right" : "show no handedness",
                          state.alignment.asymmetry, mirrored, job.size()));
  for (int shape = 0; shape < job.size(); ++shape) {
    const SpecimenSummary& summary = state.summaries[shape];
    if (summary.flagged) {
      job.log.say(fmt::format("  Flagged {}: {}.", job.collection.names[shape],
                              fmt::join(summary.notes, "; ")));
    }
    if (state.same_surface[shape] != job.collection.names[shape]) {
      job.log.say(fmt::format("  {} and {} are the same surface.", state.same_surface[shape],
                              job.collection.names[shape]));
    }
  }
}

/// All that the stages which build the model start from, but for the poses.
std::string model_input(const Job& job) {
  ShapeTable<Digest> bases(job.size());
  for (const int shape : job.owned())
    bases[shape] = basis_checkpoint(job, shape).digest().value_or(0);
  share_with_all(job.comm, bases);
  const Collection& c = job.collection;
  return checksum_of_values(c.names, c.checksums, bases, job.settings.vertices);
}

}  // namespace

void run_stages(const Job& job, const std::vector<Stage>& plan, StageLog& log,
                const std::filesystem::path& folder) {
  CheckpointIndex index;
  auto stage = plan.begin();
  const auto run_next = [&](const Job& on, RunState& state) {
    if (stage->wanted) {
      log.run(stage->name, [&](const Progress& progress) {
        run_or_restore(on, *stage, state, index, progress);
      });
    } else {
      log.skip(stage->name);
    }
    ++stage;
  };
  RunState screened;
  while (!stage->builds_model) run_next(job, screened);
  report_screening(job, screened);

  // The model is that of a run without the specimens that are set aside, checkpoints included.
  const SetAside aside(job, screened);
  const std::string input = model_input(aside.without());
  const std::string screening =
      job.checkpoints.exchange_results(checksum_of_values(input, aside.without().collection.sides));
  RunState state;
  if (aside.is_empty()) {
    state.samples = std::move(screened.samples);
    state.signatures = screened.signatures;
    state.alignment = screened.alignment;
    state.descriptors.resize(job.size());
    log.skip(stage++->name);
  } else {
    screened.samples.clear();
    state.alignment.reliefs = aside.among_modelled(screened.alignment.reliefs);
    run_next(aside.without(), state);
  }
  job.checkpoints.exchange_results(
      checksum_of_values(input, state.alignment.poses, sample_count(job.settings)));
  while (stage->builds_model) run_next(aside.without(), state);

  aside.rejoin(screened, state);
  job.checkpoints.add_result(screening);
  while (stage != plan.end()) run_next(aside.with(), state);
  log.run("write", [&](const Progress& progress) {
    save_index(job, aside, index);
    write_analysis(aside.with(), state, folder, progress);
  });
}

}  // namespace morphvq
