#include <numeric>

#include "morphvq/base/dense.hpp"
#include "morphvq/hsn/descriptors.hpp"
#include "morphvq/mesh/sampling.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/borrowed_network.hpp"

namespace morphvq {
namespace {

TriangleMesh as_the_network_sees(const Job& job, const RunState& state, int shape) {
  TriangleMesh mesh = load_posed_surface(job, state, shape).mesh;
  turn_mesh(mesh, state.network_turn);
  return mesh;
}

TrainingShape load_training_shape(const Job& job, const RunState& state, int shape) {
  const TriangleMesh mesh = as_the_network_sees(job, state, shape);
  const SurfaceFields fields = load_fields(job, state, shape, mesh);
  Indices order(fields.size());
  std::iota(order.begin(), order.end(), 0);
  TrainingShape training = make_training_shape(mesh, fields, order, job.settings.network);
  if (job.settings.anchored) {
    training.latent = latent_positions(fields, state.deformations[shape], training.point_count());
  }
  return training;
}

/// Descriptors vary a little with the points that the network is run on. Fitting the eigenbasis to
/// several samplings removes most of that, which would otherwise set copies of a bone apart.
Matrix matching_coefficients(const Job& job, const RunState& state, int shape,
                             const TrainingShape& trained_on) {
  const NetworkSettings& settings = job.settings.network;
  const TriangleMesh mesh = as_the_network_sees(job, state, shape);
  const SurfaceFields fields = load_fields(job, state, shape, mesh);
  const int points = trained_on.point_count();
  const int samplings = job.settings.descriptor_samplings;
  Matrix basis(samplings * points, fields.basis.vectors.cols());
  Matrix values(basis.rows(), settings.matching_channels);
  basis.topRows(points) = fields.basis.vectors.topRows(points);
  values.topRows(points) = describe(job.device, state.network, trained_on, settings).matching;
  for (Index sampling = 1; sampling < samplings; ++sampling) {
    const auto start = static_cast<int>(sampling * fields.size() / samplings);
    const Indices order = farthest_points(mesh.vertices, points, start);
    const TrainingShape resampled = make_training_shape(mesh, fields, order, settings);
    basis.middleRows(sampling * points, points) =
        fields.basis.vectors(Indices(order.begin(), order.begin() + points), Eigen::all);
    values.middleRows(sampling * points, points) =
        describe(job.device, state.network, resampled, settings).matching;
  }
  return product(basis_projector(basis), values);
}

Matrix descriptor_coefficients(const Job& job, const RunState& state, int shape,
                               const TrainingShape& training) {
  return job.settings.anchored
             ? matching_coefficients(job, state, shape, training)
             : describe(job.device, state.network, training, job.settings.network).spectral;
}

Checkpoint<Matrix> descriptors_checkpoint(const Job& job, int shape, Digest network) {
  return specimen_checkpoint<Matrix>(job, shape, "descriptors",
                                     checksum_of_values(job.checkpoints.key("learn"), network));
}

}  // namespace

Matrix describe_shape(const Job& job, const RunState& state, int shape) {
  return descriptor_coefficients(job, state, shape, load_training_shape(job, state, shape));
}

void learn_stage(const Job& job, RunState& state, const Progress& progress) {
  const Indices owned = job.owned();
  // Only ZoomOut still needs samples, and fewer: this makes room for the network's graphs.
  for (const int shape : owned) {
    state.samples[shape] = state.samples[shape].first(job.settings.zoomout.samples);
  }
  ShapeTable<TrainingShape> shapes(job.size());
  const auto network = StateParts().shared(state.network, state.network_turn);
  const StateFile network_file(job, "network", network);
  std::optional<Digest> digest = network_file.restore();
  const BorrowedNetwork* borrowed = job.collection.network.get();
  const bool was_trained = digest.has_value() || borrowed != nullptr;
  if (digest) {
    job.log.remark("reuses the trained network");
  } else if (borrowed != nullptr) {
    job.log.remark("takes the network of the earlier run");
    state.network = borrowed->network;
    state.network_turn = turn_for_network(job, state, *borrowed);
    digest = network_file.save();
  } else {
    parallel_for(owned.size(), part_of(progress, 0, 0.05),
                 [&](int i) { shapes[owned[i]] = load_training_shape(job, state, owned[i]); });
    state.network =
        train_network(job.comm, job.device, shapes, job.settings.network, job.settings.seed,
                      part_of(progress, 0.05, 0.9), StageSavePoints(job));
    digest = network_file.save();
  }

  const auto checkpoint = [&](int shape) { return descriptors_checkpoint(job, shape, *digest); };
  const Indices left =
      unfinished_shapes(job, [&](int shape) { return checkpoint(shape).is_whole(); });
  parallel_for(left.size(), part_of(progress, was_trained ? 0 : 0.9, 1), [&](int i) {
    const int shape = left[i];
    const TrainingShape training =
        was_trained ? load_training_shape(job, state, shape) : std::move(shapes[shape]);
    checkpoint(shape).save(descriptor_coefficients(job, state, shape, training));
  });
  parallel_for(owned.size(),
               [&](int i) { state.descriptors[owned[i]] = checkpoint(owned[i]).load(); });
}

}  // namespace morphvq
