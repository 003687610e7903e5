// The layers that cost one pass over their features.
#include <algorithm>
#include <cmath>
#include <cstddef>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/pointwise.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_network.hpp"

HWY_BEFORE_NAMESPACE();
namespace morphvq::kernels::cpu::HWY_NAMESPACE {
namespace {

Chunks pass_chunks(int rows, int columns) {
  return {rows, static_cast<double>(rows) * columns / floats_worth_a_thread};
}

void rectify_points(const Nonlinearity& layer, const float* x, float* y, int first, int end) {
  const Floats d;
  const std::ptrdiff_t C = layer.channels;
  for (std::ptrdiff_t row = 2L * first; row < 2L * end; ++row) {
    for (int c = 0; c < C; c += lanes) {
      const int count = std::min(lanes, layer.channels - c);
      const ComplexVector z = load_complex(x + row * 2 * C + c, C, count);
      const FloatVector bias = load_first(layer.bias + row % 2 * C + c, count);
      const FloatVector gain = hn::Add(hn::Set(d, 1.0F), hn::Div(bias, soft_magnitude(z)));
      store_complex(scaled(z, hn::ZeroIfNegative(gain)), y + row * 2 * C + c, C, count);
    }
  }
}

/// Where active, y = (1 + b / |x|) x, so d_b = x·d_y / |x| and d_x = gain d_y − b d_b x / |x|².
void rectify_points_backward(const Nonlinearity& layer, const float* x, float* gradient,
                             float* d_bias, int first, int end) {
  const Floats d;
  const FloatVector one = hn::Set(d, 1.0F);
  const std::ptrdiff_t C = layer.channels;
  for (std::ptrdiff_t m = 0; m < 2; ++m) {
    for (int c = 0; c < C; c += lanes) {
      const int count = std::min(lanes, layer.channels - c);
      const FloatVector bias = load_first(layer.bias + m * C + c, count);
      FloatVector bias_sum = hn::Zero(d);
      for (std::ptrdiff_t point = first; point < end; ++point) {
        const std::ptrdiff_t at = (point * 2 + m) * 2 * C + c;
        const ComplexVector z = load_complex(x + at, C, count);
        const ComplexVector d_y = load_complex(gradient + at, C, count);
        const FloatVector inverse = hn::Div(one, soft_magnitude(z));
        const FloatVector gain = hn::ZeroIfNegative(hn::MulAdd(bias, inverse, one));
        const FloatVector along =
            hn::IfThenElseZero(hn::Gt(gain, hn::Zero(d)),
                               hn::Mul(inverse, hn::MulAdd(z.re, d_y.re, hn::Mul(z.im, d_y.im))));
        bias_sum = hn::Add(bias_sum, along);
        const FloatVector pull = hn::Mul(hn::Mul(bias, along), hn::Mul(inverse, inverse));
        store_complex(mul_add(hn::Neg(pull), z, scaled(d_y, gain)), gradient + at, C, count);
      }
      add_first(bias_sum, d_bias + m * C + c, count);
    }
  }
}

void transport_points(const Transport& layer, const float* x, const float* residual, float* y,
                      int first, int end) {
  const Floats d;
  const std::ptrdiff_t C = layer.channels;
  for (std::ptrdiff_t point = first; point < end; ++point) {
    for (int c = 0; c < C; c += lanes) {
      const int count = std::min(lanes, layer.channels - c);
      const std::ptrdiff_t at = point * feature_planes * C + c;
      ComplexVector y_0{hn::Zero(d), hn::Zero(d)};
      ComplexVector y_1 = y_0;
      if (residual != nullptr) {
        y_0 = load_complex(residual + at, C, count);
        y_1 = load_complex(residual + at + 2 * C, C, count);
      }
      for (int l = layer.starts[point]; l < layer.starts[point + 1]; ++l) {
        const TransportLink& link = layer.links[l];
        const float* source = x + link.source * C * feature_planes + c;
        const FloatVector share = hn::Set(d, layer.averaged ? link.share : 1.0F);
        const ComplexVector x_1 = load_complex(source + 2 * C, C, count);
        y_0 = mul_add(share, load_complex(source, C, count), y_0);
        y_1 = mul_add(share, turned(x_1, hn::Set(d, link.cosine), hn::Set(d, link.sine)), y_1);
      }
      store_complex(y_0, y + at, C, count);
      store_complex(y_1, y + at + 2 * C, C, count);
    }
  }
}

float normalise_row(int columns, float* row) {
  const float inverse_length = 1 / std::sqrt(dot(row, row, columns) + magnitude_softening);
  const FloatVector factor = hn::Set(Floats{}, inverse_length);
  for (int c = 0; c < columns; c += lanes) {
    const int count = std::min(lanes, columns - c);
    store_first(hn::Mul(load_first(row + c, count), factor), row + c, count);
  }
  return inverse_length;
}

void normalise_row_backward(int columns, const float* unit, float inverse_length, float* gradient) {
  const Floats d;
  const FloatVector along = hn::Set(d, dot(unit, gradient, columns));
  for (int c = 0; c < columns; c += lanes) {
    const int count = std::min(lanes, columns - c);
    const FloatVector across =
        hn::NegMulAdd(along, load_first(unit + c, count), load_first(gradient + c, count));
    store_first(hn::Mul(across, hn::Set(d, inverse_length)), gradient + c, count);
  }
}

}  // namespace

void VectorNetwork::rectify(const Nonlinearity& layer, const float* x, float* y) {
  for_each_chunk(pass_chunks(layer.points, feature_planes * layer.channels),
                 [&](int first, int end) { rectify_points(layer, x, y, first, end); });
}

void VectorNetwork::rectify_backward(const Nonlinearity& layer, const float* x, float* gradient,
                                     float* d_bias) {
  sum_over_chunks(pass_chunks(layer.points, feature_planes * layer.channels),
                  {std::span(d_bias, 2L * layer.channels)},
                  [&](int first, int end, const Totals& sums) {
                    rectify_points_backward(layer, x, gradient, sums[0].data(), first, end);
                  });
}

void VectorNetwork::transport(const Transport& layer, const float* x, const float* residual,
                              float* y) {
  for_each_chunk(pass_chunks(layer.points, feature_planes * layer.channels),
                 [&](int first, int end) { transport_points(layer, x, residual, y, first, end); });
}

void VectorNetwork::normalise_rows(int rows, int columns, float* x, float* inverse_lengths) {
  for_each_chunk(pass_chunks(rows, columns), [&](int first, int end) {
    for (std::ptrdiff_t row = first; row < end; ++row) {
      inverse_lengths[row] = normalise_row(columns, x + row * columns);
    }
  });
}

void VectorNetwork::normalise_rows_backward(int rows, int columns, const float* unit_rows,
                                            const float* inverse_lengths, float* gradient) {
  for_each_chunk(pass_chunks(rows, columns), [&](int first, int end) {
    for (std::ptrdiff_t row = first; row < end; ++row) {
      normalise_row_backward(columns, unit_rows + row * columns, inverse_lengths[row],
                             gradient + row * columns);
    }
  });
}

}  // namespace morphvq::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
