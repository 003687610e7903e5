#include <algorithm>
#include <cmath>

#include "morphvq/parallel/pair_graph.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/guides.hpp"

namespace morphvq {
namespace {

/// The low spectrum on a log scale, which is intrinsic, and the proportions, which are not.
Vector shape_signature(const SurfaceFields& surface) {
  constexpr int eigenvalues = 16;
  constexpr float proportion_weight = 3;
  Vector signature(eigenvalues + 3);
  signature << surface.basis.values.segment(1, eigenvalues).array().log(),
      proportion_weight * principal_axes(normalised_cloud(surface.positions)).lengths.cast<float>();
  return signature;
}

void load_samples(const Job& job, RunState& state, const Progress& progress) {
  const int count = sample_count(job.settings);
  const Indices owned = job.owned();
  state.samples.resize(job.size());
  state.descriptors.resize(job.size());
  parallel_for(owned.size(), progress, [&](int i) {
    const int shape = owned[i];
    const PreparedSurface surface = surface_checkpoint(job, shape).load();
    state.samples[shape] = load_fields(job, state, shape, surface.mesh).first(count);
  });
  state.signatures = rows_of_all(job.comm, job.size(),
                                 [&](int shape) { return shape_signature(state.samples[shape]); });
}

Pairs alignment_pairs(const Job& job, const Matrix& signatures) {
  constexpr int most_shapes_for_all_pairs = 200;
  constexpr int neighbours = 40;
  constexpr int random_partners = 10;
  if (job.settings.pairs == "all" || job.size() <= most_shapes_for_all_pairs) {
    return all_pairs(job.size());
  }
  Random random(job.settings.seed, "alignment pairs");
  return sparse_pairs(job.comm, signatures, neighbours, random_partners, random);
}

}  // namespace

void align_stage(const Job& job, RunState& state, const Progress& progress) {
  load_samples(job, state, part_of(progress, 0, 0.1));
  ShapeTable<OrientedSamples> oriented(job.size());
  for (const int shape : job.owned()) {
    oriented[shape] = {state.samples[shape].positions, state.samples[shape].normals};
  }
  state.alignment = align_collection(
      job.comm, std::move(oriented), alignment_pairs(job, state.signatures), job.collection.sides,
      job.settings.align, part_of(progress, 0.1, 1), state.alignment.reliefs);
  pose_by_guides(job, state.alignment);
  const Indices owned = job.owned();
  parallel_for(owned.size(),
               [&](int i) { state.samples[owned[i]].turn(state.alignment.poses[owned[i]]); });
}

}  // namespace morphvq
