// x W is many times the size of x, so it lives a tile at a time and the backward pass redoes it.
#include <algorithm>
#include <cstddef>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/head.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_network.hpp"

HWY_BEFORE_NAMESPACE();
namespace morphvq::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int head_tile_points = 12;

/// A head whose weights are padded to whole vectors, so that no product has to pack them.
struct PaddedHead : Head {
  explicit PaddedHead(const Head& layer) : Head(layer), width(round_up(layer.outputs, lanes)) {
    const std::ptrdiff_t size = std::ptrdiff_t{channels} * width;
    float* copies = scratch(Scratch::shared, 2 * size);
    std::fill_n(copies, size, 0.0F);
    for (std::ptrdiff_t c = 0; c < channels; ++c) {
      for (std::ptrdiff_t o = 0; o < outputs; ++o) {
        copies[c * width + o] = copies[size + o * channels + c] = weights[c * outputs + o];
      }
    }
    padded = {copies, width};
    transposed = {copies + size, channels};
  }

  [[nodiscard]] Chunks chunks() const {
    return {points, 1.0 * points * feature_planes * channels * outputs / products_worth_a_thread};
  }
  [[nodiscard]] std::ptrdiff_t features_at(std::ptrdiff_t point) const {
    return point * feature_planes * channels;
  }

  /// x W of `count` points: (count, feature_planes, width).
  [[nodiscard]] float* widen(const float* x, int first, int count) const {
    float* tile = scratch(Scratch::local, std::size_t{head_tile_points} * feature_planes * width);
    serial_gemm({.rows = count * feature_planes,
                 .columns = width,
                 .depth = channels,
                 .a = {x + features_at(first), channels},
                 .b = padded,
                 .c = tile,
                 .c_stride = width});
    return tile;
  }

  int width;
  Operand padded;
  Operand transposed;
};

void head_points(const PaddedHead& layer, const float* x, float* f, int first, int end) {
  const std::ptrdiff_t width = layer.width;
  for (int point = first; point < end; point += head_tile_points) {
    const int points = std::min(head_tile_points, end - point);
    const float* tile = layer.widen(x, point, points);
    for (int o = 0; o < layer.outputs; o += lanes) {
      const int count = std::min(lanes, layer.outputs - o);
      const FloatVector bias_0 = load_first(layer.bias + o, count);
      const FloatVector bias_1 = load_first(layer.bias + layer.outputs + o, count);
      for (std::ptrdiff_t p = 0; p < points; ++p) {
        const float* z = tile + p * feature_planes * width + o;
        const FloatVector f_0 = hn::Add(soft_magnitude(load_complex(z, width, lanes)), bias_0);
        const FloatVector f_1 =
            hn::Add(soft_magnitude(load_complex(z + 2 * width, width, lanes)), bias_1);
        store_first(hn::Add(hn::ZeroIfNegative(f_0), hn::ZeroIfNegative(f_1)),
                    f + (point + p) * layer.outputs + o, count);
      }
    }
  }
}

/// Replaces a tile of x W by its gradient.
void magnitudes_backward(const PaddedHead& layer, int points, const float* d_f, float* tile,
                         float* d_bias) {
  const Floats d;
  const std::ptrdiff_t width = layer.width;
  for (std::ptrdiff_t m = 0; m < 2; ++m) {
    for (int o = 0; o < layer.outputs; o += lanes) {
      const int count = std::min(lanes, layer.outputs - o);
      const FloatVector threshold = hn::Neg(load_first(layer.bias + m * layer.outputs + o, count));
      FloatVector bias_sum = hn::Zero(d);
      for (std::ptrdiff_t p = 0; p < points; ++p) {
        float* at = tile + (p * 2 + m) * 2 * width + o;
        const ComplexVector z = load_complex(at, width, lanes);
        const FloatVector magnitude = soft_magnitude(z);
        const FloatVector passed = hn::IfThenElseZero(
            hn::Gt(magnitude, threshold), load_first(d_f + p * layer.outputs + o, count));
        bias_sum = hn::Add(bias_sum, passed);
        store_complex(scaled(z, hn::Div(passed, magnitude)), at, width, lanes);
      }
      add_first(bias_sum, d_bias + m * layer.outputs + o, count);
    }
  }
}

void head_points_backward(const PaddedHead& layer, const float* x, const float* d_f, float* d_x,
                          const Totals& d_weights_and_bias, int first, int end) {
  for (int point = first; point < end; point += head_tile_points) {
    const int points = std::min(head_tile_points, end - point);
    float* tile = layer.widen(x, point, points);
    magnitudes_backward(layer, points, d_f + std::ptrdiff_t{point} * layer.outputs, tile,
                        d_weights_and_bias[1].data());
    serial_gemm({.rows = points * feature_planes,
                 .columns = layer.channels,
                 .depth = layer.outputs,
                 .a = {tile, layer.width},
                 .b = layer.transposed,
                 .c = d_x + layer.features_at(point),
                 .c_stride = layer.channels});
    serial_gemm({.rows = layer.channels,
                 .columns = layer.outputs,
                 .depth = points * feature_planes,
                 .a = {x + layer.features_at(point), layer.channels, true},
                 .b = {tile, layer.width},
                 .c = d_weights_and_bias[0].data(),
                 .c_stride = layer.outputs,
                 .accumulate = true});
  }
}

}  // namespace

void VectorNetwork::head(const Head& layer, const float* x, float* f) {
  const PaddedHead padded(layer);
  for_each_chunk(padded.chunks(),
                 [&](int first, int end) { head_points(padded, x, f, first, end); });
}

void VectorNetwork::head_backward(const Head& layer, const float* x, const float* d_f, float* d_x,
                                  float* d_weights, float* d_bias) {
  const PaddedHead padded(layer);
  const std::size_t outputs = layer.outputs;
  sum_over_chunks(padded.chunks(),
                  {std::span(d_weights, layer.channels * outputs), std::span(d_bias, 2 * outputs)},
                  [&](int first, int end, const Totals& sums) {
                    head_points_backward(padded, x, d_f, d_x, sums, first, end);
                  });
}

}  // namespace morphvq::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
