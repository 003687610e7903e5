// Sums over lanes, warps and blocks, each in a fixed order.
#pragma once
#include "kernels/buffer.hpp"
#include "kernels/cuda/cuda_network.cuh"

namespace morphvq::kernels::cuda {

inline constexpr unsigned every_lane = 0xFFFFFFFFU;

/// The whole warp calls, and every lane gets the sum.
__device__ __forceinline__ float sum_over_lanes(float value) {
#pragma unroll
  for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(every_lane, value, distance);
  }
  return value;
}

/// All block_threads threads call, and each gets the sum over the threads of its lane.
__device__ __forceinline__ float sum_over_warps(float value) {
  __shared__ float values[block_threads];
  values[threadIdx.x] = value;
  __syncthreads();
  float sum = 0;
#pragma unroll
  for (int first = 0; first < block_threads; first += warp_lanes) {
    sum += values[first + threadIdx.x % warp_lanes];
  }
  __syncthreads();
  return sum;
}

/// Where a kernel's blocks leave their parts of `size` totals.
struct Parts {
  float* data;
  int size;
  bool alone;  ///< There is one part, and `data` is the totals themselves.

  /// Each part of each total must be put exactly once.
  __device__ void put(std::size_t part, int total, float value) const {
    float& slot = data[part * size + total];
    slot = alone ? slot + value : value;
  }

  /// For a single total: all block_threads threads call, and their sum is the block's part.
  __device__ void put_block_sum(float value) const {
    const float sum = sum_over_warps(value);
    if (threadIdx.x >= warp_lanes) return;
    const float block_sum = sum_over_lanes(sum);
    if (threadIdx.x == 0) put(blockIdx.x, 0, block_sum);
  }
};

/// totals += the sum of the rows of parts, (count, size).
void add_parts(int count, int size, const float* parts, float* totals);

/// Adds to `size` totals the `count` parts that launch_parts(Parts) has a kernel put.
template <class Launch>
void sum_in_parts(int count, int size, float* totals, const Launch& launch_parts) {
  if (count == 1) {
    launch_parts(Parts{totals, size, true});
    return;
  }
  Buffer<float> parts(device(), static_cast<std::size_t>(count) * size);
  launch_parts(Parts{parts.data(), size, false});
  add_parts(count, size, parts.data(), totals);
}

}  // namespace morphvq::kernels::cuda
