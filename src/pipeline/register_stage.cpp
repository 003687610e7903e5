#include <utility>

#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/stages.hpp"

namespace morphvq {

void register_stage(const Job& job, RunState& state, const Progress& progress) {
  state.deformations =
      register_jointly(job.comm, job.device, state.samples, job.settings.registration,
                       job.settings.seed, progress, StageSavePoints(job));
}

void reregister_stage(const Job& job, RunState& state, const Progress& progress) {
  const Indices owned = job.owned();
  ShapeTable<SurfaceFields> described(job.size());
  parallel_for(owned.size(), [&](int i) {
    const TriangleMesh mesh = load_posed_surface(job, state, owned[i]).mesh;
    described[owned[i]] = load_fields(job, state, owned[i], mesh).first(sample_count(job.settings));
    // This is a large run's peak of memory, so ZoomOut's rows of the basis are not held twice.
    state.samples[owned[i]].basis = {};
  });
  state.deformations = register_jointly(job.comm, job.device, described, job.settings.registration,
                                        job.settings.seed, progress, StageSavePoints(job));
  parallel_for(owned.size(), [&](int i) {
    SurfaceFields& samples = state.samples[owned[i]];
    samples.basis = std::exchange(described[owned[i]], {}).first(samples.size()).basis;
  });
}

}  // namespace morphvq
