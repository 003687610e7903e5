#include <fmt/format.h>

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <span>

#include "morphvq/base/dense.hpp"
#include "morphvq/mesh/size_outliers.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/stages.hpp"
#include "morphvq/pipeline/verdict_notes.hpp"
#include "morphvq/quality/pose_search.hpp"
#include "morphvq/quality/verdict.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

void note_duplicates(const Job& job, const std::vector<Indices>& duplicates, RunState& state) {
  const std::vector<std::string>& names = job.collection.names;
  state.same_surface = names;
  for (int shape = 0; shape < job.size(); ++shape) {
    for (const int other : duplicates[shape]) {
      state.summaries[shape].notes.push_back("the same surface as " + names[other]);
      if (other < shape) state.same_surface[shape] = state.same_surface[other];
    }
  }
}

void note_sizes(RunState& state) {
  std::vector<double> sizes;
  for (const SpecimenSummary& summary : state.summaries) sizes.push_back(std::sqrt(summary.area));
  const std::vector<std::string> remarks = size_remarks(sizes);
  for (std::size_t shape = 0; shape < sizes.size(); ++shape) {
    if (!remarks[shape].empty()) state.summaries[shape].notes.push_back(remarks[shape]);
  }
}

/// Gives those that misfit a second chance in another pose. Returns whether any took it.
bool search_for_poses(const Job& job, const std::vector<Verdict>& verdicts,
                      ShapeTable<OrientedSamples>& samples, RunState& state) {
  constexpr int reference_count = 6;
  Indices sound;
  Indices suspects;
  for (int shape = 0; shape < job.size(); ++shape) {
    if (std::ranges::count(state.posed_alone, shape) > 0) continue;
    (may_be_misposed(verdicts[shape], state.summaries[shape]) ? suspects : sound).push_back(shape);
  }
  // Otherwise they could not be set aside.
  if (suspects.empty() || !job.settings.anchored || std::ssize(sound) < min_specimens) return false;
  const Indices chosen = choose_panel(state.signatures, sound, reference_count);
  for (const int shape : chosen) {
    samples[shape] = job.comm.broadcast(samples[shape], owner_of(job.comm, shape));
  }
  const std::vector<OrientedSamples> references = pick(samples, chosen);
  std::erase_if(suspects, [&](int shape) { return owner_of(job.comm, shape) != job.comm.rank(); });
  ShapeTable<Matrix> turns(job.size());
  parallel_for(suspects.size(), [&](int i) {
    const int shape = suspects[i];
    const auto turn = find_better_pose(
        samples[shape], references, state.alignment.handed ? Mirroring::consider : Mirroring::keep);
    if (!turn) return;
    turns[shape] = turn->cast<float>();
    samples[shape] = {samples[shape].positions * turns[shape],
                      samples[shape].normals * turns[shape]};
  });
  share_with_all(job.comm, turns);
  const std::size_t before = state.posed_alone.size();
  for (int shape = 0; shape < job.size(); ++shape) {
    if (turns[shape].size() == 0) continue;
    state.alignment.poses[shape] *= nearest_orthogonal(turns[shape].cast<double>());
    state.posed_alone.push_back(shape);
    std::erase(state.alignment.contradict_side, shape);
  }
  return state.posed_alone.size() > before;
}

}  // namespace

void screen_stage(const Job& job, RunState& state, const Progress& progress) {
  ShapeTable<OrientedSamples> samples(job.size());
  state.summaries.resize(job.size());
  for (const int shape : job.owned()) {
    samples[shape] = {state.samples[shape].positions, state.samples[shape].normals};
    state.summaries[shape] = surface_checkpoint(job, shape).load().summary;
  }
  share_with_all(job.comm, state.summaries);
  const std::vector<LandmarkSet>& guides = job.collection.guides;
  for (std::size_t g = 1; g < guides.size(); ++g) {
    state.posed_alone.push_back(job.collection.find(guides[g].specimen));
    state.summaries[state.posed_alone.back()].notes.push_back(
        fmt::format("follows {} guide points", guides[g].labels.size()));
  }
  const auto guided_count = state.posed_alone.size();
  Screening screening = screen_collection(job.comm, samples, progress);
  if (search_for_poses(job, judge_misfits(screening.misfits), samples, state)) {
    screening = screen_collection(job.comm, samples, ignore_progress);
  }
  const auto searched = std::span(state.posed_alone).subspan(guided_count);
  state.limits = screening_limits(screening);
  for (int shape = 0; shape < job.size(); ++shape) {
    SpecimenSummary& summary = state.summaries[shape];
    summary.mirrored = state.alignment.poses[shape].determinant() < 0;
    const Verdict verdict = judge_misfit(screening.misfits[shape], state.limits);
    if (std::ranges::count(searched, shape) > 0) record_search(verdict, summary);
    record_verdict(verdict, std::ranges::count(state.alignment.contradict_side, shape) > 0,
                   summary);
  }
  note_duplicates(job, screening.duplicates, state);
  note_sizes(state);
}

}  // namespace morphvq
