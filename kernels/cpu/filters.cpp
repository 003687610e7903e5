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
struct FilterRun : FilterEntry {
  [[nodiscard]] int count() const { return std::min(lanes, static_cast<int>(channels) - out); }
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
    store_complex(w, forward + run.forward_at(ring), C, count);
    store_complex({hn::Neg(w.im), w.re}, forward + run.forward_at(ring) + C * row, C, count);

    HWY_ALIGN float parts[2 * lanes];
    store_complex(scaled(w, hn::Set(d, run.adjoint_sign())), parts, lanes, lanes);
    for (int lane = 0; lane < count; ++lane) {
      float* entry = adjoint + run.adjoint_at(ring) + lane * row;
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
  const std::ptrdiff_t row = run.gradient_row();
  const int count = run.count();
  const FloatVector phase = load_first(filter.phase + run.phase_at(), count);
  const ComplexVector turn =
      scaled({hn::Cos(d, phase), hn::Sin(d, phase)}, hn::Set(d, run.adjoint_sign()));
  FloatVector phase_sum = hn::Zero(d);
  for (int ring = 0; ring < rings; ++ring) {
    const float* at = d_filter + run.gradient_at(ring);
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
        body(FilterRun{{channels, streams / 2, streams % 2, in, out}});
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
