#include <numeric>

#include "arrays.hpp"
#include "cases.hpp"
#include "morphvq/hsn/group_gradient.hpp"
#include "morphvq/hsn/network_pass.hpp"
#include "morphvq/hsn/training.hpp"
#include "support/bones.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

constexpr std::uint64_t training_seed = 0;

TrainingShape training_bone(int index, const NetworkSettings& settings) {
  const PosedBone bone = posed_bone(index, settings.points.front() * 5 / 4, settings.map_size);
  const SurfaceFields& fields = bone.fields;
  Indices order(fields.size());
  std::iota(order.begin(), order.end(), 0);
  TrainingShape shape = make_training_shape(bone.mesh, fields, order, settings);
  shape.latent = fields.positions.topRows(shape.point_count());
  return shape;
}

/// Just enough bones for a full step, all with the full number of points.
ShapeTable<TrainingShape> training_bones(const NetworkSettings& settings) {
  const int count = settings.groups_per_step == 1 ? 2 : 4 * settings.groups_per_step;
  ShapeTable<TrainingShape> shapes(count);
  for (int index = 0; index < count; ++index) shapes[index] = training_bone(index, settings);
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

void pass_case(const Bench& bench) {
  NetworkSettings settings = paper_network_settings();
  settings.points = {2000, 1000, 250, 25};
  const std::vector shapes{training_bone(0, settings)};
  const Architecture net(settings);
  const Vector parameters = initial_parameters(net, training_seed);
  Random random(0, "pass");
  const Matrix d_f = random_matrix(shapes[0].point_count(), settings.descriptor_channels, random);

  Workspace work(bench.device);
  const DeviceShape shape = upload_shape(work, shapes[0]);
  const float* given = work.upload(d_f);
  const DeviceMatrix gradient = work.matrix(1, static_cast<int>(parameters.size()));
  Weights weights(bench.device, settings, parameters);
  time_calls(bench, [&] {
    const Workspace::Scope scope(work);
    weights.expand();
    NetworkPass pass(work, weights, shape);
    const NetworkOutputs d_outputs = pass.zero_gradients();
    work.kernels().add_scaled(d_f.size(), 1, given, d_outputs.descriptors.data);
    bench.device.set_zero(gradient.data, gradient.size() * sizeof(float));
    const WeightGradients gradients{gradient.data,
                                    work.zeros(1, static_cast<int>(net.filter_floats)).data};
    pass.backward(d_outputs, gradients);
    weights.fold(gradients);
  });
  write_arrays(bench.folder / "bytes", bench.peak_bytes());
  write_arrays(bench.folder / "settings", settings);
  write_arrays(bench.folder / "shapes", shapes);
  write_arrays(bench.folder / "first_descriptors", Indices());
  write_arrays(bench.folder / "parameters", parameters);
  write_arrays(bench.folder / "d_descriptors", d_f);
  write_arrays(bench.folder / "gradient", Vector(work.download<Matrix>(gradient).row(0)));
}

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
