// The network's kernels and a whole step, at the sizes of the default and paper presets. The tests
// hold the same kernels to their references. Set OMP_NUM_THREADS=1 for rates per core.
#include <benchmark/benchmark.h>

#include <array>

#include "kernels/cpu/cpu_device.hpp"
#include "morphvq/hsn/device_shape.hpp"
#include "morphvq/hsn/group_gradient.hpp"
#include "morphvq/hsn/map_layer.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/sampling.hpp"
#include "morphvq/parallel/threads.hpp"
#include "support/random_arrays.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

using kernels::cpu_device;

enum class Preset { standard, paper };

NetworkSettings settings_of(Preset preset) {
  return preset == Preset::paper ? paper_network_settings() : NetworkSettings{};
}

/// A ring of unit area and 12,100 vertices.
struct Ring {
  Ring() : mesh(torus(0.5, 110)) {
    mesh.vertices /= std::sqrt(surface_area(mesh));
    basis = eigenbasis(mesh, 70);
    samples = farthest_points(mesh.vertices, static_cast<int>(mesh.vertices.rows()));
    normals = vertex_normals(mesh).cast<float>();
  }

  [[nodiscard]] TrainingShape training_shape(const NetworkSettings& settings) const {
    TrainingShape shape =
        make_training_shape(mesh, basis, samples, normals, normals.col(2), settings);
    shape.latent = mesh.vertices(samples, Eigen::all).topRows(shape.point_count()).cast<float>();
    return shape;
  }

  TriangleMesh mesh;
  Eigenbasis basis;
  Indices samples;
  Matrix normals;
};

const Ring& ring() {
  static const Ring made;
  return made;
}

const ShapeTable<TrainingShape>& pair_of(Preset preset) {
  static std::array<ShapeTable<TrainingShape>, 2> pairs;
  ShapeTable<TrainingShape>& pair = pairs[static_cast<int>(preset)];
  if (pair.empty()) pair.assign(2, ring().training_shape(settings_of(preset)));
  return pair;
}

void graph(benchmark::State& state, Preset preset) {
  const Ring& source = ring();
  TrainingShape shape;
  for ([[maybe_unused]] auto iteration : state) shape = source.training_shape(settings_of(preset));
  Bytes bytes;
  Packer{bytes}(shape);
  state.counters["bytes"] = static_cast<double>(bytes.size());
}

/// Forward and backward, on the level that the argument names. FLOPS counts the products alone.
void convolution(benchmark::State& state, Preset preset) {
  Workspace work(cpu_device());
  Random random(0, "benchmark");
  const kernels::Neighbourhoods discs =
      upload_shape(work, pair_of(preset)[0]).levels[state.range()].discs;
  const int channels = settings_of(preset).widths[state.range()];
  const auto filter_size = static_cast<int>(kernels::filter_size(channels));
  const float* filter = work.upload(random_matrix(1, filter_size, random));
  const kernels::Convolution layer{discs, channels, filter, filter};
  const DeviceMatrix x =
      work.upload_matrix(random_matrix(discs.points * kernels::feature_planes, channels, random));
  float* y = work.floats(x.size());
  float* d_x = work.floats(x.size());
  float* d_filter = work.zeros(1, filter_size).data;
  for ([[maybe_unused]] auto iteration : state) {
    work.kernels().convolve(layer, x.data, nullptr, y);
    work.kernels().convolve_backward(layer, x.data, y, nullptr, d_x, d_filter);
  }
  state.counters["edges"] = discs.edges;
  state.counters["FLOPS"] = {6.0 * filter_size * discs.points,
                             benchmark::Counter::kIsIterationInvariantRate};
}

void map_solve(benchmark::State& state) {
  const NetworkSettings settings;
  Workspace work(cpu_device());
  Random random(0, "benchmark");
  const DeviceMatrix F =
      work.upload_matrix(random_matrix(settings.map_size, settings.descriptor_channels, random));
  const float* values = work.upload(ring().basis.values);
  for ([[maybe_unused]] auto iteration : state) {
    const Workspace::Scope scope(work);
    const MapLayer layer(work, F, F, {settings.map_size, values, values}, settings);
    benchmark::DoNotOptimize(layer.fmap_12().data);
  }
}

/// Both shapes forward, every loss, and both backward.
void pair_gradient(benchmark::State& state, Preset preset) {
  const NetworkSettings settings = settings_of(preset);
  const ShapeTable<TrainingShape>& pair = pair_of(preset);
  const Weights weights(cpu_device(), settings, initial_parameters(Architecture(settings), 0));
  Workspace work(cpu_device());
  float* result = work.floats(weights.parameters().size() + loss_count);
  const auto run = [&] { group_gradient(work, weights, pair, {{0, 1}, 0}, settings, result); };
  run();
  for ([[maybe_unused]] auto iteration : state) run();
}

BENCHMARK_CAPTURE(graph, default, Preset::standard);
BENCHMARK_CAPTURE(convolution, default, Preset::standard)->DenseRange(0, 3);
BENCHMARK_CAPTURE(pair_gradient, default, Preset::standard);
BENCHMARK(map_solve);
BENCHMARK_CAPTURE(graph, paper, Preset::paper);
BENCHMARK_CAPTURE(convolution, paper, Preset::paper)->DenseRange(0, 3);
BENCHMARK_CAPTURE(pair_gradient, paper, Preset::paper);

}  // namespace
}  // namespace morphvq

int main(int argc, char** argv) {
  const morphvq::MpiSession session;
  morphvq::configure_threads(morphvq::Communicator::world(), 0);
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
