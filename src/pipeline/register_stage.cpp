#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/stages.hpp"

namespace morphvq {

void register_stage(const Job& job, RunState& state, const Progress& progress) {
  state.deformations =
      register_jointly(job.comm, job.device, state.samples, job.settings.registration,
                       job.settings.seed, progress, StageSavePoints(job));
}

void reregister_stage(const Job& job, RunState& state, const Progress& progress) {
  const RegistrationSettings& settings = job.settings.registration;
  const Indices owned = job.owned();
  ShapeTable<SurfaceFields> described(job.size());
  parallel_for(owned.size(), [&](int i) {
    const TriangleMesh mesh = load_posed_surface(job, state, owned[i]).mesh;
    described[owned[i]] = load_fields(job, state, owned[i], mesh).first(settings.samples);
  });
  state.deformations = register_jointly(job.comm, job.device, described, settings,
                                        job.settings.seed, progress, StageSavePoints(job));
}

}  // namespace morphvq
