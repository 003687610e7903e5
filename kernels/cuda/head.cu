// x W lives in registers: a lane for each output, and a few points for each warp. The backward pass
// redoes it, and writes out its gradient for as many points as the scratch holds.
#include "kernels/cuda/sums.cuh"

namespace morphvq::kernels::cuda {
namespace {

constexpr int head_warp_points = 4;
constexpr int head_block_points = head_warp_points * block_warps;

/// One output of x W at a few points, by (point, stream).
struct Widened {
  std::ptrdiff_t first;
  int output;
  Complex z[head_warp_points][2];

  [[nodiscard]] __device__ bool has(const Head& layer, int p) const {
    return first + p < layer.points && output < layer.outputs;
  }
};

/// The whole warp calls. It stages its own points' features, a channel from each lane.
__device__ __forceinline__ Widened widen(const Head& layer, const float* __restrict__ x) {
  __shared__ float4 staged[block_warps][head_warp_points][warp_lanes];
  const std::ptrdiff_t C = layer.channels;
  const int lane = static_cast<int>(threadIdx.x % warp_lanes);
  const int warp = static_cast<int>(threadIdx.x / warp_lanes);
  Widened result{flat_thread() / warp_lanes * head_warp_points,
                 static_cast<int>(blockIdx.y) * warp_lanes + lane,
                 {}};
  const float* W = layer.weights + min(result.output, layer.outputs - 1);
  for (int slab = 0; slab < C; slab += warp_lanes) {
    const int count = min(warp_lanes, layer.channels - slab);
#pragma unroll
    for (int p = 0; p < head_warp_points; ++p) {
      float4 planes{0, 0, 0, 0};
      if (result.first + p < layer.points && lane < count) {
        const float* at = x + (result.first + p) * feature_planes * C + slab + lane;
        planes = {at[0], at[C], at[2 * C], at[3 * C]};
      }
      staged[warp][p][lane] = planes;
    }
    __syncwarp();
#pragma unroll 4
    for (int c = 0; c < count; ++c, W += layer.outputs) {
      const float w = __ldg(W);
#pragma unroll
      for (int p = 0; p < head_warp_points; ++p) {
        const float4 planes = staged[warp][p][c];
        result.z[p][0] = mul_add(w, {planes.x, planes.y}, result.z[p][0]);
        result.z[p][1] = mul_add(w, {planes.z, planes.w}, result.z[p][1]);
      }
    }
    __syncwarp();
  }
  return result;
}

__global__ void head_kernel(Head layer, const float* __restrict__ x, float* __restrict__ f) {
  const Widened wide = widen(layer, x);
#pragma unroll
  for (int p = 0; p < head_warp_points; ++p) {
    if (!wide.has(layer, p)) return;
    const float* bias = layer.bias + wide.output;
    f[(wide.first + p) * layer.outputs + wide.output] =
        positive_part(sqrtf(soft_square(wide.z[p][0])) + bias[0]) +
        positive_part(sqrtf(soft_square(wide.z[p][1])) + bias[layer.outputs]);
  }
}

/// d_z: (points, feature_planes, outputs), the gradient for x W.
__global__ void head_backward_kernel(Head layer, const float* __restrict__ x,
                                     const float* __restrict__ d_f, float* __restrict__ d_z,
                                     Parts d_bias) {
  const Widened wide = widen(layer, x);
#pragma unroll
  for (int m = 0; m < 2; ++m) {
    const int column = m * layer.outputs + wide.output;
    float bias_sum = 0;
#pragma unroll
    for (int p = 0; p < head_warp_points; ++p) {
      if (!wide.has(layer, p)) continue;
      const std::ptrdiff_t point = wide.first + p;
      const float magnitude = sqrtf(soft_square(wide.z[p][m]));
      const float passed =
          magnitude > -layer.bias[column] ? d_f[point * layer.outputs + wide.output] : 0;
      bias_sum += passed;
      store_complex(scaled(wide.z[p][m], passed / magnitude),
                    d_z + (point * 2 + m) * 2 * layer.outputs + wide.output, layer.outputs);
    }
    bias_sum = sum_over_warps(bias_sum);
    if (threadIdx.x < warp_lanes && wide.output < layer.outputs) {
      d_bias.put(blockIdx.x, column, bias_sum);
    }
  }
}

dim3 head_grid(const Head& layer) {
  const dim3 grid(groups_of(head_block_points, layer.points), groups_of(warp_lanes, layer.outputs));
  return grid;
}

void head_pass_backward(const Head& layer, const float* x, const float* d_f, float* d_z, float* d_x,
                        float* d_weights, float* d_bias) {
  const dim3 grid = head_grid(layer);
  sum_in_parts(static_cast<int>(grid.x), 2 * layer.outputs, d_bias, [&](Parts parts) {
    launch(head_backward_kernel, grid, dim3(block_threads), 0, layer, x, d_f, d_z, parts);
  });
  device().gemm({.rows = layer.points * feature_planes,
                 .columns = layer.channels,
                 .depth = layer.outputs,
                 .a = {d_z, layer.outputs},
                 .b = {layer.weights, layer.outputs, true},
                 .c = d_x,
                 .c_stride = layer.channels});
  device().gemm({.rows = layer.channels,
                 .columns = layer.outputs,
                 .depth = layer.points * feature_planes,
                 .a = {x, layer.channels, true},
                 .b = {d_z, layer.outputs},
                 .c = d_weights,
                 .c_stride = layer.outputs,
                 .accumulate = true});
}

}  // namespace

void CudaNetwork::head(const Head& layer, const float* x, float* f) {
  launch(head_kernel, head_grid(layer), dim3(block_threads), 0, layer, x, f);
}

void CudaNetwork::head_backward(const Head& layer, const float* x, const float* d_f, float* d_x,
                                float* d_weights, float* d_bias) {
  const std::size_t length = std::size_t{feature_planes} * layer.outputs;
  const int step = points_per_pass(layer.points, length);
  Buffer<float> d_z(device(), step * length);
  for (int first = 0; first < layer.points; first += step) {
    Head part = layer;
    part.points = std::min(step, layer.points - first);
    const std::ptrdiff_t at = std::ptrdiff_t{first} * feature_planes * layer.channels;
    head_pass_backward(part, x + at, d_f + std::ptrdiff_t{first} * layer.outputs, d_z.data(),
                       d_x + at, d_weights, d_bias);
  }
}

}  // namespace morphvq::kernels::cuda
