// A block gathers the neighbours of a few points into shared memory, as (point, m', m, ring, part,
// channel), and multiplies that by the filter. The lists are their own transpose, so the backward
// pass is the same kernel on d_y; it also writes out what it gathered, for the filter's gradient.
#include <cstdint>

#include "kernels/buffer.hpp"
#include "kernels/cuda/cuda_network.cuh"

namespace morphvq::kernels::cuda {
namespace {

/// Points whose outputs a thread finds from one reading of a column of the filter.
constexpr int points_per_column = 4;

struct ConvolutionPass {
  Neighbourhoods discs;
  int channels = 0;
  const float* features = nullptr;
  /// The weight of edge ij is receiver_weights[i] · source_weights[j].
  const float* source_weights = nullptr;
  const float* receiver_weights = nullptr;
  const float* filter = nullptr;
  const float* residual = nullptr;
  float* out = nullptr;
  int first = 0;  ///< Of the points that this launch covers.
  int end = 0;
  float* gathered = nullptr;  ///< (end − first, 2 · depth), or null.

  /// Floats that one stream of the result is gathered from.
  [[nodiscard]] __host__ __device__ int depth() const { return channels * feature_planes * rings; }
  /// The padding keeps the points of a warp in different banks, and rows aligned for float4.
  [[nodiscard]] __host__ __device__ int tile_stride() const {
    return 2 * depth() + 4 * groups_of(4, channels);
  }
};

/// exp(i angle), for an angle in the top bits. Taken as signed it is within ±π, where the
/// hardware's sine is good to 4e-7.
__device__ __forceinline__ Complex edge_direction(std::uint32_t top_bits) {
  constexpr float radians_per_step = 6.283185307F / (1 << angle_bits);
  const int steps = static_cast<std::int32_t>(top_bits) >> (32 - angle_bits);
  Complex turn;
  __sincosf(static_cast<float>(steps) * radians_per_step, &turn.im, &turn.re);
  return turn;
}

/// Adds one channel of an edge to the rings on either side of it, by (m', m).
__device__ __forceinline__ void gather_edge(const ConvolutionPass& pass, const float* features,
                                            int edge, Complex (&inner)[4], Complex (&outer)[4]) {
  constexpr std::uint32_t full_fraction = (1U << fraction_bits) - 1;
  const std::ptrdiff_t C = pass.channels;
  const std::uint32_t link = __ldg(pass.discs.links + edge);
  const std::uint32_t angles = __ldg(pass.discs.angles + edge);
  const std::ptrdiff_t source = link >> fraction_bits;
  const float* x = features + source * C * feature_planes;
  const float weight = __ldg(pass.source_weights + source);
  const float outer_weight =
      weight * (static_cast<float>(link & full_fraction) * (1.0F / full_fraction));
  const Complex turn = edge_direction(angles);
  const Complex x_0{__ldg(x), __ldg(x + C)};
  const Complex x_1 =
      times({__ldg(x + 2 * C), __ldg(x + 3 * C)}, edge_direction(angles << angle_bits));
  const Complex terms[4] = {x_0, times(x_1, conjugate(turn)), times(x_0, turn), x_1};
#pragma unroll
  for (int pair = 0; pair < 4; ++pair) {
    inner[pair] = mul_add(weight - outer_weight, terms[pair], inner[pair]);
    outer[pair] = mul_add(outer_weight, terms[pair], outer[pair]);
  }
}

/// One channel of one point. A band's two rings stay in registers.
__device__ __forceinline__ void gather_disc(const ConvolutionPass& pass, std::ptrdiff_t point,
                                            int channel, float* row) {
  const std::ptrdiff_t C = pass.channels;
  const float* features = pass.features + channel;
  const int* starts = pass.discs.starts + point * bands;
  const float* own = features + point * C * feature_planes;
  const float own_weight = pass.source_weights[point];
  const float receiver_weight = pass.receiver_weights[point];
  Complex inner[4] = {scaled(load_complex(own, C), own_weight),
                      {},
                      {},
                      scaled(load_complex(own + 2 * C, C), own_weight)};
#pragma unroll 1
  for (int ring = 0; ring < rings; ++ring) {
    Complex outer[4];
    const int end = starts[ring < bands ? ring + 1 : bands];
#pragma unroll 4
    for (int edge = starts[ring]; edge < end; ++edge)
      gather_edge(pass, features, edge, inner, outer);
#pragma unroll
    for (int pair = 0; pair < 4; ++pair) {
      store_complex(scaled(inner[pair], receiver_weight),
                    row + 2 * C * (pair * rings + ring) + channel, C);
      inner[pair] = outer[pair];
    }
  }
}

/// One column, (m', part, channel), of the result for up to points_per_column rows of the tile.
__device__ __forceinline__ void filter_column(const ConvolutionPass& pass, const float* rows,
                                              int count, std::ptrdiff_t first_point, int column) {
  const std::ptrdiff_t width = 2 * std::ptrdiff_t{pass.channels};
  const std::ptrdiff_t stream_start = column < width ? 0 : pass.depth();
  const float* W = pass.filter + stream_start * width + (column < width ? column : column - width);
  float sums[points_per_column] = {};
#pragma unroll 4
  for (int k = 0; k < pass.depth(); k += 4, W += 4 * width) {
    const float w[4] = {__ldg(W), __ldg(W + width), __ldg(W + 2 * width), __ldg(W + 3 * width)};
#pragma unroll
    for (int p = 0; p < points_per_column; ++p) {
      const int at = (p < count ? p : 0) * pass.tile_stride() + k;
      const float4 g = *reinterpret_cast<const float4*>(rows + stream_start + at);
      sums[p] = fmaf(g.w, w[3], fmaf(g.z, w[2], fmaf(g.y, w[1], fmaf(g.x, w[0], sums[p]))));
    }
  }
#pragma unroll
  for (int p = 0; p < points_per_column; ++p) {
    const std::ptrdiff_t at = (first_point + p) * 2 * width + column;
    if (p < count) pass.out[at] = sums[p] + (pass.residual != nullptr ? pass.residual[at] : 0);
  }
}

__global__ void __launch_bounds__(block_threads, 3)
    convolve_kernel(ConvolutionPass pass, int block_points) {
  auto* tile = dynamic_shared<float>();
  const int thread = static_cast<int>(threadIdx.x);
  const int threads = static_cast<int>(blockDim.x);
  const int first = pass.first + static_cast<int>(blockIdx.x) * block_points;
  const int count = min(block_points, pass.end - first);
  const std::ptrdiff_t stride = pass.tile_stride();
  if (const int p = thread / pass.channels; p < count) {
    gather_disc(pass, first + p, thread % pass.channels, tile + p * stride);
  }
  __syncthreads();

  if (pass.gathered != nullptr) {
    const std::ptrdiff_t length = 2 * std::ptrdiff_t{pass.depth()};
    for (int p = 0; p < count; ++p) {
      float* row = pass.gathered + (first - pass.first + p) * length;
      for (int k = thread; k < length; k += threads) row[k] = tile[p * stride + k];
    }
  }
  const int columns = feature_planes * pass.channels;
  for (int item = thread; item < columns * groups_of(points_per_column, count); item += threads) {
    const int p = item / columns * points_per_column;
    filter_column(pass, tile + p * stride, count - p, first + p, item % columns);
  }
}

/// A thread for each channel of each point; a layer has at most block_threads channels.
void launch_convolution(const ConvolutionPass& pass) {
  int points = block_threads / pass.channels;
  if (points > points_per_column) points -= points % points_per_column;
  const std::size_t count = points;
  launch(convolve_kernel, dim3(groups_of(points, pass.end - pass.first)),
         dim3(warp_lanes * groups_of(warp_lanes, count * pass.channels)),
         count * pass.tile_stride() * sizeof(float), pass, points);
}

}  // namespace

void CudaNetwork::convolve(const Convolution& layer, const float* x, const float* residual,
                           float* y) {
  const Neighbourhoods& discs = layer.discs;
  launch_convolution({discs, layer.channels, x, discs.areas, discs.inverse_disc_areas,
                      layer.forward, residual, y, 0, discs.points});
}

void CudaNetwork::convolve_backward(const Convolution& layer, const float* x, const float* d_y,
                                    const float* residual, float* d_x, float* d_filter) {
  const Neighbourhoods& discs = layer.discs;
  ConvolutionPass pass{discs,       layer.channels, d_y,      discs.inverse_disc_areas,
                       discs.areas, layer.adjoint,  residual, d_x};
  const int width = 2 * layer.channels;
  const int depth = pass.depth();
  const std::size_t length = 2 * static_cast<std::size_t>(depth);
  const int step = points_per_pass(discs.points, length);
  Buffer<float> gathered(device(), step * length);
  pass.gathered = gathered.data();
  for (; pass.first < discs.points; pass.first = pass.end) {
    pass.end = std::min(pass.first + step, discs.points);
    launch_convolution(pass);
    for (std::ptrdiff_t m = 0; m < 2; ++m) {
      device().gemm({.rows = width,
                     .columns = depth,
                     .depth = pass.end - pass.first,
                     .a = {x + (2 * std::ptrdiff_t{pass.first} + m) * width, 2 * width, true},
                     .b = {gathered.data() + m * depth, 2 * depth},
                     .c = d_filter + m * width * depth,
                     .c_stride = depth,
                     .accumulate = true});
    }
  }
}

}  // namespace morphvq::kernels::cuda
