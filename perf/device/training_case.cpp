#include <numeric>

#include "arrays.hpp"
#include "cases.hpp"
#include "morphvq/hsn/group_gradient.hpp"
#include "morphvq/hsn/training.hpp"
#include "support/bones.hpp"

namespace morphvq {
namespace {

constexpr std::uint64_t training_seed = 0;

/// Just enough bones for a full step, all with the full number of points.
ShapeTable<TrainingShape> training_bones(const NetworkSettings& settings) {
  const int count = settings.groups_per_step == 1 ? 2 : 4 * settings.groups_per_step;
  ShapeTable<TrainingShape> shapes(count);
  for (int index = 0; index < count; ++index) {
    const PosedBone bone = posed_bone(index, settings.points.front() * 5 / 4, settings.map_size);
    const SurfaceFields& fields = bone.fields;
    Indices order(fields.size());
    std::iota(order.begin(), order.end(), 0);
    shapes[index] = make_training_shape(bone.mesh, fields.basis, order, fields.normals,
                                        fields.curvature.col(0), settings);
    shapes[index].latent = fields.positions.topRows(shapes[index].point_count());
  }
  return shapes;
}

/// The first third of the steps warm up. Each step waits for the device, to check its losses.
Vector timed_training(const Bench& bench, ShapeTable<TrainingShape>& shapes,
                      const NetworkSettings& settings) {
  const Clock::time_point start = Clock::now();
  std::vector<double> ends;
  TrainedNetwork network =
      train_network(Communicator::world(), bench.device, shapes, settings, training_seed,
                    [&](double /*share*/) { ends.push_back(seconds_since(start)); });
  const std::size_t warm = ends.size() / 3;
  const auto timed = static_cast<double>(ends.size() - 1 - warm);
  write_arrays(bench.folder / "seconds", (ends.back() - ends[warm]) / timed);
  write_arrays(bench.folder / "timed_steps", timed);
  write_arrays(bench.folder / "bytes", bench.peak_bytes());
  return std::move(network.parameters);
}

void write_next_step(const Bench& bench, const ShapeTable<TrainingShape>& shapes,
                     const NetworkSettings& settings, const Vector& parameters) {
  const TrainingSchedule schedule(settings, static_cast<int>(shapes.size()), training_seed);
  const Weights weights(bench.device, settings, parameters);
  Workspace work(bench.device);
  const DeviceMatrix result = work.matrix(1, static_cast<int>(parameters.size()) + loss_count);
  Matrix mean = Matrix::Zero(1, result.columns);
  std::vector<TrainingShape> members;
  Indices first_descriptors;
  for (int index = 0; index < schedule.groups(); ++index) {
    const TrainingGroup group = schedule.group(schedule.steps(), index);
    group_gradient(work, weights, shapes, group, settings, result.data);
    mean += work.download<Matrix>(result) / schedule.groups();
    for (const int shape : group.shapes) members.push_back(shapes[shape]);
    first_descriptors.push_back(group.first_descriptor);
  }
  write_arrays(bench.folder / "settings", settings);
  write_arrays(bench.folder / "shapes", members);
  write_arrays(bench.folder / "first_descriptors", first_descriptors);
  write_arrays(bench.folder / "parameters", parameters);
  write_arrays(bench.folder / "gradient", Vector(mean.row(0).head(parameters.size())));
  write_arrays(bench.folder / "losses", Vector(mean.row(0).tail<loss_count>()));
}

}  // namespace

void training_case(const Bench& bench, NetworkSettings settings) {
  settings.steps = settings.epochs = bench.small ? 3 : 31;
  if (bench.small) {
    settings.groups_per_step = std::min(settings.groups_per_step, 2);
    const int shrinking = std::max(1, settings.points.front() / 500);
    for (int& points : settings.points) points /= shrinking;
  }
  ShapeTable<TrainingShape> shapes = training_bones(settings);
  write_next_step(bench, shapes, settings, timed_training(bench, shapes, settings));
}

}  // namespace morphvq
