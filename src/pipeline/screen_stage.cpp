#include <fmt/format.h>

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "morphvq/mesh/size_outliers.hpp"
#include "morphvq/pipeline/stages.hpp"
#include "morphvq/quality/verdict.hpp"

namespace morphvq {
namespace {

void flag(SpecimenSummary& summary, std::string reason) {
  summary.flagged = true;
  summary.notes.insert(summary.notes.begin(), std::move(reason));
}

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

}  // namespace

void screen_stage(const Job& job, RunState& state, const Progress& progress) {
  ShapeTable<OrientedSamples> samples(job.size());
  state.summaries.resize(job.size());
  for (const int shape : job.owned()) {
    samples[shape] = {state.samples[shape].positions, state.samples[shape].normals};
    state.summaries[shape] = surface_checkpoint(job, shape).load().summary;
  }
  share_with_all(job.comm, state.summaries);
  const Screening screening = screen_collection(job.comm, std::move(samples), progress);
  const std::vector<Verdict> verdicts = judge_misfits(screening.misfits);
  for (int shape = 0; shape < job.size(); ++shape) {
    SpecimenSummary& summary = state.summaries[shape];
    summary.mirrored = state.alignment.poses[shape].determinant() < 0;
    summary.partial = verdicts[shape].partial;
    summary.misfit = verdicts[shape].misfit;
    if (!verdicts[shape].fault.empty()) flag(summary, verdicts[shape].fault);
  }
  for (const int shape : state.alignment.contradict_side) {
    // Another bone is of neither side.
    if (verdicts[shape].fault.empty()) {
      flag(state.summaries[shape], "its shape is of the other side than the groups table says");
    }
  }
  const std::vector<LandmarkSet>& guides = job.collection.guides;
  for (std::size_t g = 1; g < guides.size(); ++g) {
    state.summaries[job.collection.find(guides[g].specimen)].notes.push_back(
        fmt::format("follows {} guide points", guides[g].labels.size()));
  }
  note_duplicates(job, screening.duplicates, state);
  note_sizes(state);
}

}  // namespace morphvq
