// Passes over the flat array of parameters, a thread for each.
#include "kernels/cuda/cuda_kernels.hpp"
#include "kernels/cuda/cuda_network.cuh"

namespace morphvq::kernels::cuda {
namespace {

__global__ void add_scaled_kernel(std::size_t size, float scale, const float* x, float* y) {
  const std::size_t i = flat_thread();
  if (i < size) y[i] += scale * x[i];
}

__global__ void adam_kernel(AdamStep update, float mean_scale, float square_scale) {
  const std::size_t i = flat_thread();
  if (i >= update.size) return;
  const float g = update.gradient[i];
  const float mean = update.mean[i] + (1 - update.beta_1) * (g - update.mean[i]);
  const float square = update.square[i] + (1 - update.beta_2) * (g * g - update.square[i]);
  update.mean[i] = mean;
  update.square[i] = square;
  update.parameters[i] -=
      update.rate * mean_scale * mean / (sqrtf(square * square_scale) + update.epsilon);
}

}  // namespace

void CudaNetwork::add_scaled(std::size_t size, float scale, const float* x, float* y) {
  launch_flat(add_scaled_kernel, size, size, scale, x, y);
}

void CudaNetwork::adam(const AdamStep& update) {
  launch_flat(adam_kernel, update.size, update, bias_correction(update.beta_1, update.step),
              bias_correction(update.beta_2, update.step));
}

NetworkKernels& network_kernels() {
  static CudaNetwork kernels;
  return kernels;
}

}  // namespace morphvq::kernels::cuda
