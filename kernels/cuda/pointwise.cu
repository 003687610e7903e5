// The layers that cost one pass over their features.
#include "kernels/cuda/sums.cuh"

namespace morphvq::kernels::cuda {
namespace {

/// Points that a block of the nonlinearity's backward pass takes.
constexpr int rectified_points = 128;

/// A thread for each complex number.
__global__ void rectify_kernel(Nonlinearity layer, const float* x, float* y) {
  const std::ptrdiff_t C = layer.channels;
  const std::ptrdiff_t row = flat_thread() / C;
  const std::ptrdiff_t c = flat_thread() % C;
  if (row >= 2 * std::ptrdiff_t{layer.points}) return;
  const Complex z = load_complex(x + row * 2 * C + c, C);
  const float gain = positive_part(1 + layer.bias[row % 2 * C + c] * rsqrtf(soft_square(z)));
  store_complex(scaled(z, gain), y + row * 2 * C + c, C);
}

/// A lane for each bias; the warps share out the block's points. Where active,
/// y = (1 + b / |x|) x, so d_b = x·d_y / |x| and d_x = gain d_y − b d_b x / |x|².
__global__ void rectify_backward_kernel(Nonlinearity layer, const float* __restrict__ x,
                                        float* __restrict__ gradient, Parts d_bias) {
  const int C = layer.channels;
  const int thread = static_cast<int>(threadIdx.x);
  const int column = static_cast<int>(blockIdx.y) * warp_lanes + thread % warp_lanes;
  const int first = static_cast<int>(blockIdx.x) * rectified_points;
  const int end = column < 2 * C ? min(first + rectified_points, layer.points) : 0;
  const float bias = column < 2 * C ? layer.bias[column] : 0;
  float bias_sum = 0;
#pragma unroll 4
  for (std::ptrdiff_t point = first + thread / warp_lanes; point < end; point += block_warps) {
    const std::ptrdiff_t at = point * feature_planes * C + (column < C ? column : column + C);
    const Complex z = load_complex(x + at, C);
    const Complex d_y = load_complex(gradient + at, C);
    const float inverse = rsqrtf(soft_square(z));
    const float gain = positive_part(1 + bias * inverse);
    const float along = gain > 0 ? inverse * (z.re * d_y.re + z.im * d_y.im) : 0;
    bias_sum += along;
    store_complex(mul_add(-bias * along * inverse * inverse, z, scaled(d_y, gain)), gradient + at,
                  C);
  }
  bias_sum = sum_over_warps(bias_sum);
  if (thread < warp_lanes && column < 2 * C) d_bias.put(blockIdx.x, column, bias_sum);
}

/// A thread for each channel of each point.
__global__ void transport_kernel(Transport layer, const float* x, const float* residual, float* y) {
  const std::ptrdiff_t C = layer.channels;
  const std::ptrdiff_t point = flat_thread() / C;
  const std::ptrdiff_t c = flat_thread() % C;
  if (point >= layer.points) return;
  const std::ptrdiff_t at = point * feature_planes * C + c;
  Complex y_0;
  Complex y_1;
  if (residual != nullptr) {
    y_0 = load_complex(residual + at, C);
    y_1 = load_complex(residual + at + 2 * C, C);
  }
  for (int l = layer.starts[point]; l < layer.starts[point + 1]; ++l) {
    const TransportLink link = layer.links[l];
    const float* source = x + link.source * C * feature_planes + c;
    const float share = layer.averaged ? link.share : 1.0F;
    y_0 = mul_add(share, load_complex(source, C), y_0);
    y_1 = mul_add(share, times(load_complex(source + 2 * C, C), {link.cosine, link.sine}), y_1);
  }
  store_complex(y_0, y + at, C);
  store_complex(y_1, y + at + 2 * C, C);
}

__device__ float dot_by_warp(int size, const float* a, const float* b) {
  float sum = 0;
  for (int i = static_cast<int>(threadIdx.x % warp_lanes); i < size; i += warp_lanes) {
    sum += a[i] * b[i];
  }
  return sum_over_lanes(sum);
}

/// A warp for each row, here and below.
__global__ void normalise_rows_kernel(int rows, int columns, float* x, float* inverse_lengths) {
  const std::ptrdiff_t row = flat_thread() / warp_lanes;
  const int lane = static_cast<int>(threadIdx.x % warp_lanes);
  if (row >= rows) return;
  x += row * columns;
  const float inverse_length = rsqrtf(dot_by_warp(columns, x, x) + magnitude_softening);
  for (int c = lane; c < columns; c += warp_lanes) x[c] *= inverse_length;
  if (lane == 0) inverse_lengths[row] = inverse_length;
}

__global__ void normalise_rows_backward_kernel(int rows, int columns,
                                               const float* __restrict__ unit,
                                               const float* __restrict__ inverse_lengths,
                                               float* __restrict__ gradient) {
  const std::ptrdiff_t row = flat_thread() / warp_lanes;
  if (row >= rows) return;
  unit += row * columns;
  gradient += row * columns;
  const float along = dot_by_warp(columns, unit, gradient);
  for (int c = static_cast<int>(threadIdx.x % warp_lanes); c < columns; c += warp_lanes) {
    gradient[c] = (gradient[c] - along * unit[c]) * inverse_lengths[row];
  }
}

}  // namespace

void CudaNetwork::rectify(const Nonlinearity& layer, const float* x, float* y) {
  launch_flat(rectify_kernel, std::size_t{2} * layer.points * layer.channels, layer, x, y);
}

void CudaNetwork::rectify_backward(const Nonlinearity& layer, const float* x, float* gradient,
                                   float* d_bias) {
  const int blocks = groups_of(rectified_points, layer.points);
  const int biases = 2 * layer.channels;
  sum_in_parts(blocks, biases, d_bias, [&](Parts parts) {
    launch(rectify_backward_kernel, dim3(blocks, groups_of(warp_lanes, biases)),
           dim3(block_threads), 0, layer, x, gradient, parts);
  });
}

void CudaNetwork::transport(const Transport& layer, const float* x, const float* residual,
                            float* y) {
  launch_flat(transport_kernel, static_cast<std::size_t>(layer.points) * layer.channels, layer, x,
              residual, y);
}

void CudaNetwork::normalise_rows(int rows, int columns, float* x, float* inverse_lengths) {
  launch_flat(normalise_rows_kernel, std::size_t{warp_lanes} * rows, rows, columns, x,
              inverse_lengths);
}

void CudaNetwork::normalise_rows_backward(int rows, int columns, const float* unit_rows,
                                          const float* inverse_lengths, float* gradient) {
  launch_flat(normalise_rows_backward_kernel, std::size_t{warp_lanes} * rows, rows, columns,
              unit_rows, inverse_lengths, gradient);
}

}  // namespace morphvq::kernels::cuda
