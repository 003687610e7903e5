#include <numeric>

#include "morphvq/hsn/descriptors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/stages.hpp"

namespace morphvq {
namespace {

TrainingShape load_training_shape(const Job& job, const RunState& state, int shape) {
  const TriangleMesh mesh = load_posed_surface(job, state, shape).mesh;
  const SurfaceFields fields = load_fields(job, state, shape, mesh);
  Indices order(fields.size());
  std::iota(order.begin(), order.end(), 0);
  TrainingShape training = make_training_shape(mesh, fields.basis, order, fields.normals,
                                               fields.curvature.col(0), job.settings.network);
  if (job.settings.anchored) {
    training.latent = latent_positions(fields, state.deformations[shape], training.point_count());
  }
  return training;
}

}  // namespace

void learn_stage(const Job& job, RunState& state, const Progress& progress) {
  const Indices owned = job.owned();
  const NetworkSettings& settings = job.settings.network;
  ShapeTable<TrainingShape> shapes(job.size());
  parallel_for(owned.size(), part_of(progress, 0, 0.1),
               [&](int i) { shapes[owned[i]] = load_training_shape(job, state, owned[i]); });

  const auto checkpoint = job.folder.run_checkpoint<TrainedNetwork>("network");
  if (job.comm.broadcast(checkpoint.exists())) {
    state.network = checkpoint.load();
  } else {
    state.network = train_network(job.comm, job.device, shapes, settings, job.settings.seed,
                                  part_of(progress, 0.1, 0.97));
    if (job.comm.is_root()) checkpoint.save(state.network);
  }

  if (job.settings.anchored) {
    state.matching_descriptors.resize(job.size());
  } else {
    state.spectral_descriptors.resize(job.size());
  }
  parallel_for(owned.size(), part_of(progress, 0.97, 1), [&](int i) {
    const int shape = owned[i];
    Descriptors descriptors = describe(job.device, state.network, shapes[shape], settings);
    if (job.settings.anchored) {
      state.samples[shape].descriptors =
          interpolate_samples(state.samples[shape], descriptors.matching);
      state.matching_descriptors[shape] = std::move(descriptors.matching);
    } else {
      state.spectral_descriptors[shape] = std::move(descriptors.spectral);
    }
  });
}

}  // namespace morphvq
