#include "morphvq/pipeline/stages.hpp"

namespace morphvq {

void register_stage(const Job& job, RunState& state, const Progress& progress) {
  state.deformations =
      register_jointly(job.comm, job.device, state.samples, job.settings.registration,
                       job.settings.seed, progress, StageSavePoints(job));
}

}  // namespace morphvq
