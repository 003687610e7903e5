#pragma once
#include <cuda_runtime.h>

#include <cstddef>
#include <type_traits>

#include "kernels/device.hpp"

namespace morphvq::kernels::cuda {

/// Throws, with CUDA's words and the place, unless the call succeeded.
void check(cudaError_t status, const char* file = __builtin_FILE(), int line = __builtin_LINE());

/// The GPU that cuda_device() opened. Its memory is pooled and ordered on the calling thread's
/// stream, so a scratch Buffer is cheap and may go out of scope before its kernel has run.
[[nodiscard]] Device& device();

/// The calling thread's stream. The first call also makes device() the thread's current GPU.
[[nodiscard]] cudaStream_t stream();

/// Lets a kernel ask for all the shared memory that a block can have: 163 KiB on an A100.
void allow_all_shared_memory(const void* kernel);

/// Queues a kernel on the calling thread's stream. An empty grid does nothing.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes,
            std::type_identity_t<Parameters>... arguments) {
  if (grid.x == 0 || grid.y == 0 || grid.z == 0) return;
  const cudaLaunchConfig_t config{grid, block, shared_bytes, stream(), nullptr, 0};
  if (shared_bytes > 0) allow_all_shared_memory(reinterpret_cast<const void*>(kernel));
  check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

#ifdef __CUDACC__
extern __shared__ float4 dynamic_shared_memory[];
#endif

/// The block's `shared_bytes`, aligned to 16.
template <class T>
__device__ T* dynamic_shared() {
  return reinterpret_cast<T*>(dynamic_shared_memory);
}

}  // namespace morphvq::kernels::cuda
