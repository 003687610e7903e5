// Between a filter's parameters and the real matrices that convolutions multiply by. As a real
// matrix, the factor w = a + ib has the rows (a, b) for a real part and (−b, a) for an imaginary.
#include <algorithm>
#include <cstddef>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/filters.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "kernels/cpu/vector_network.hpp"

HWY_BEFORE_NAMESPACE();
namespace morphvq::kernels::cpu::HWY_NAMESPACE {
namespace {

/// A vector's worth of output channels of one input channel of one pair of streams.
struct FilterRun {
  std::ptrdiff_t channels;
  int from;  ///< m
  int to;    ///< m'
  int in;
  int out;

  [[nodiscard]] int count() const { return std::min(lanes, static_cast<int>(channels) - out); }
  [[nodiscard]] float sign() const { return from == to ? 1.0F : -1.0F; }
  [[nodiscard]] std::ptrdiff_t phase_at() const {
    return ((from * 2 + to) * channels + in) * channels + out;
  }
  [[nodiscard]] std::ptrdiff_t radial_at(int ring) const {
    return (((from * 2 + to) * rings + ring) * channels + in) * channels + out;
  }
};

void expand_run(const Filter& filter, const FilterRun& run, float* forward, float* adjoint) {
  const Floats d;
  const std::ptrdiff_t C = run.channels;
  const std::ptrdiff_t row = 2 * C;
  const int count = run.count();
  const FloatVector phase = load_first(filter.phase + run.phase_at(), count);
  const ComplexVector turn{hn::Cos(d, phase), hn::Sin(d, phase)};
  for (int ring = 0; ring < rings; ++ring) {
    const ComplexVector w = scaled(turn, load_first(filter.radial + run.radial_at(ring), count));
    float* block = forward + ((run.to * 2 + run.from) * rings + ring) * row * row;
    store_complex(w, block + run.in * row + run.out, C, count);
    store_complex({hn::Neg(w.im), w.re}, block + (C + run.in) * row + run.out, C, count);

    HWY_ALIGN float parts[2 * lanes];
    store_complex(scaled(w, hn::Set(d, run.sign())), parts, lanes, lanes);
    block = adjoint + ((run.from * 2 + run.to) * rings + ring) * row * row;
    for (int lane = 0; lane < count; ++lane) {
      float* entry = block + (run.out + lane) * row + run.in;
      entry[0] = entry[C * row + C] = parts[lane];
      entry[C] = -parts[lanes + lane];
      entry[C * row] = parts[lanes + lane];
    }
  }
}

void fold_run(const Filter& filter, const FilterRun& run, const float* d_filter, float* d_radial,
              float* d_phase) {
  const Floats d;
  const std::ptrdiff_t C = run.channels;
  const std::ptrdiff_t row = 2 * C * rings * 2;
  const int count = run.count();
  const FloatVector phase = load_first(filter.phase + run.phase_at(), count);
  const ComplexVector turn = scaled({hn::Cos(d, phase), hn::Sin(d, phase)}, hn::Set(d, run.sign()));
  FloatVector phase_sum = hn::Zero(d);
  for (int ring = 0; ring < rings; ++ring) {
    const float* at =
        d_filter + (2 * C * run.from + run.in) * row + 2 * C * (run.to * rings + ring) + run.out;
    const ComplexVector of_re = load_complex(at, C, count);
    const ComplexVector of_im = load_complex(at + C * row, C, count);
    const ComplexVector d_w{hn::Add(of_re.re, of_im.im), hn::Sub(of_re.im, of_im.re)};
    const ComplexVector unturned = turned_back(d_w, turn.re, turn.im);
    add_first(unturned.re, d_radial + run.radial_at(ring), count);
    phase_sum =
        hn::MulAdd(load_first(filter.radial + run.radial_at(ring), count), unturned.im, phase_sum);
  }
  add_first(phase_sum, d_phase + run.phase_at(), count);
}

void for_each_run(int channels, const auto& body) {
  for (int streams = 0; streams < 4; ++streams) {
    for (int out = 0; out < channels; out += lanes) {
      for (int in = 0; in < channels; ++in) {
        body(FilterRun{channels, streams / 2, streams % 2, in, out});
      }
    }
  }
}

}  // namespace

void VectorNetwork::expand_filter(const Filter& filter, float* forward, float* adjoint) {
  for_each_run(filter.channels,
               [&](const FilterRun& run) { expand_run(filter, run, forward, adjoint); });
}

void VectorNetwork::expand_filter_backward(const Filter& filter, const float* d_filter,
                                           float* d_radial, float* d_phase) {
  for_each_run(filter.channels,
               [&](const FilterRun& run) { fold_run(filter, run, d_filter, d_radial, d_phase); });
}

}  // namespace morphvq::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
