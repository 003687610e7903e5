#include "kernels/cuda/sums.cuh"

namespace morphvq::kernels::cuda {
namespace {

/// A lane for each total; the warps share out the parts.
__global__ void add_parts_kernel(int count, int size, const float* __restrict__ parts,
                                 float* __restrict__ totals) {
  const int thread = static_cast<int>(threadIdx.x);
  const int total = static_cast<int>(blockIdx.x) * warp_lanes + thread % warp_lanes;
  float sum = 0;
  if (total < size) {
#pragma unroll 4
    for (std::ptrdiff_t part = thread / warp_lanes; part < count; part += block_warps) {
      sum += parts[part * size + total];
    }
  }
  sum = sum_over_warps(sum);
  if (thread < warp_lanes && total < size) totals[total] += sum;
}

}  // namespace

void add_parts(int count, int size, const float* parts, float* totals) {
  launch(add_parts_kernel, dim3(groups_of(warp_lanes, size)), dim3(block_threads), 0, count, size,
         parts, totals);
}

}  // namespace morphvq::kernels::cuda
