// The projector, scaled by each channel in turn and stacked as (count, size, points), makes all the
// operators one product with the basis. The stack exists for a run of points at a time.
#include "kernels/buffer.hpp"
#include "kernels/cuda/cuda_network.cuh"

namespace morphvq::kernels::cuda {
namespace {

/// Points [first, first + points) of a layer. Kernels have a thread for each point and channel.
struct StackedRun {
  Multipliers layer;
  int first;
  int points;
  float* stack;

  [[nodiscard]] std::size_t threads() const {
    return static_cast<std::size_t>(layer.count) * points;
  }
};

/// A thread's entry of f, and its columns of the projector and of the stack.
struct StackedColumn {
  __device__ explicit StackedColumn(const StackedRun& run) {
    const std::ptrdiff_t s = flat_thread() / run.points;
    const std::ptrdiff_t p = flat_thread() % run.points;
    exists = s < run.layer.count;
    f = (run.first + p) * run.layer.channels + run.layer.first + s;
    projector = run.first + p;
    stack = s * run.layer.size * run.points + p;
  }

  bool exists;
  std::ptrdiff_t f;
  std::ptrdiff_t projector;
  std::ptrdiff_t stack;
};

__global__ void stack_projectors_kernel(StackedRun run, const float* __restrict__ f) {
  const StackedColumn at(run);
  if (!at.exists) return;
  const float value = f[at.f];
#pragma unroll 8
  for (std::ptrdiff_t row = 0; row < run.layer.size; ++row) {
    run.stack[at.stack + row * run.points] =
        value * __ldg(run.layer.projector + at.projector + row * run.layer.points);
  }
}

__global__ void stack_projectors_backward_kernel(StackedRun run, float* __restrict__ d_f) {
  const StackedColumn at(run);
  if (!at.exists) return;
  float sum = 0;
#pragma unroll 8
  for (std::ptrdiff_t row = 0; row < run.layer.size; ++row) {
    sum += run.stack[at.stack + row * run.points] *
           run.layer.projector[at.projector + row * run.layer.points];
  }
  d_f[at.f] += sum;
}

/// Calls body(run, the run's rows of the basis).
template <class Body>
void for_each_stacked_run(const Multipliers& layer, const Body& body) {
  const std::size_t rows = static_cast<std::size_t>(layer.count) * layer.size;
  const int step = points_per_pass(layer.points, rows);
  Buffer<float> stack(device(), step * rows);
  for (int first = 0; first < layer.points; first += step) {
    body(StackedRun{layer, first, std::min(step, layer.points - first), stack.data()},
         Operand{layer.basis + std::ptrdiff_t{first} * layer.size, layer.size});
  }
}

}  // namespace

void CudaNetwork::multipliers(const Multipliers& layer, const float* f, float* operators) {
  for_each_stacked_run(layer, [&](const StackedRun& run, const Operand& basis) {
    launch_flat(stack_projectors_kernel, run.threads(), run, f);
    device().gemm({.rows = layer.count * layer.size,
                   .columns = layer.size,
                   .depth = run.points,
                   .a = {run.stack, run.points},
                   .b = basis,
                   .c = operators,
                   .c_stride = layer.size,
                   .accumulate = run.first > 0});
  });
}

void CudaNetwork::multipliers_backward(const Multipliers& layer, const float* d_operators,
                                       float* d_f) {
  for_each_stacked_run(layer, [&](const StackedRun& run, const Operand& basis) {
    device().gemm({.rows = layer.count * layer.size,
                   .columns = run.points,
                   .depth = layer.size,
                   .a = {d_operators, layer.size},
                   .b = basis.transpose(),
                   .c = run.stack,
                   .c_stride = run.points});
    launch_flat(stack_projectors_backward_kernel, run.threads(), run, d_f);
  });
}

}  // namespace morphvq::kernels::cuda
