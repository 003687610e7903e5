#include <benchmark/benchmark.h>

#include <cmath>

#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/eigenbasis.hpp"
#include "morphvq/mesh/remesh.hpp"
#include "morphvq/mesh/repair.hpp"
#include "morphvq/mesh/sampling.hpp"
#include "morphvq/parallel/threads.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

constexpr int working_vertices = 12000;

/// A lumpy ring of about this many vertices. Like a bone, it has no symmetry.
TriangleMesh lumpy_ring(std::int64_t vertices) {
  TriangleMesh mesh = torus(0.4, static_cast<int>(std::sqrt(vertices)));
  for (auto point : mesh.vertices.rowwise()) {
    point *= 1 + 0.1 * std::sin(5 * point.x() + 1) * std::cos(3 * point.y() + 2 * point.z() + 1);
  }
  return mesh;
}

TriangleMesh working_mesh() { return remesh(lumpy_ring(working_vertices), working_vertices); }

void repair_vertices(benchmark::State& state) {
  const TriangleMesh mesh = lumpy_ring(state.range());
  while (state.KeepRunning()) benchmark::DoNotOptimize(repair(mesh));
}
BENCHMARK(repair_vertices)->Arg(12000)->Arg(1000000)->Unit(benchmark::kMillisecond);

void remesh_from_vertices(benchmark::State& state) {
  const TriangleMesh mesh = lumpy_ring(state.range());
  while (state.KeepRunning()) benchmark::DoNotOptimize(remesh(mesh, working_vertices));
}
BENCHMARK(remesh_from_vertices)
    ->Arg(5000)
    ->Arg(12000)
    ->Arg(100000)
    ->Arg(1000000)
    ->Unit(benchmark::kMillisecond);

void eigenbasis_pairs(benchmark::State& state) {
  const TriangleMesh mesh = working_mesh();
  const auto count = static_cast<int>(state.range());
  while (state.KeepRunning()) benchmark::DoNotOptimize(eigenbasis(mesh, count));
}
BENCHMARK(eigenbasis_pairs)->Arg(70)->Arg(100)->Unit(benchmark::kMillisecond);

void farthest_samples(benchmark::State& state) {
  const Points points = working_mesh().vertices;
  const auto count = static_cast<int>(state.range());
  while (state.KeepRunning()) benchmark::DoNotOptimize(farthest_points(points, count));
}
BENCHMARK(farthest_samples)->Arg(4000)->Arg(12000)->Unit(benchmark::kMillisecond);

void locator_over_vertices(benchmark::State& state) {
  const TriangleMesh mesh = lumpy_ring(state.range());
  while (state.KeepRunning()) benchmark::DoNotOptimize(SurfaceLocator(mesh));
}
BENCHMARK(locator_over_vertices)->Arg(12000)->Arg(1000000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace morphvq

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const morphvq::MpiSession session;
  morphvq::configure_threads(morphvq::Communicator::world(), 1);
  benchmark::RunSpecifiedBenchmarks();
}
