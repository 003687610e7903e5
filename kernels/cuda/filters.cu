// Between a filter's parameters and its real matrices: a thread for each phase, and its rings.
#include "kernels/cuda/cuda_network.cuh"

namespace morphvq::kernels::cuda {
namespace {

/// Past the last phase, `from` is 2 or more.
__device__ FilterEntry filter_entry_of_thread(int channels) {
  const int phase = static_cast<int>(flat_thread());
  const int streams = phase / (channels * channels);
  return {channels, streams / 2, streams % 2, phase / channels % channels, phase % channels};
}

__device__ Complex phase_factor(const Filter& filter, const FilterEntry& entry) {
  constexpr float half_turns_per_radian = 0.318309886F;
  Complex turn;
  sincospif(filter.phase[entry.phase_at()] * half_turns_per_radian, &turn.im, &turn.re);
  return turn;
}

/// The factor a + ib has the rows (a, b) for a real part and (−b, a) for an imaginary.
__device__ void store_as_real_matrix(Complex w, float* entry, std::ptrdiff_t channels) {
  store_complex(w, entry, channels);
  store_complex({-w.im, w.re}, entry + 2 * channels * channels, channels);
}

__global__ void expand_filter_kernel(Filter filter, float* __restrict__ forward,
                                     float* __restrict__ adjoint) {
  const FilterEntry entry = filter_entry_of_thread(filter.channels);
  if (entry.from >= 2) return;
  const Complex turn = phase_factor(filter, entry);
#pragma unroll
  for (int ring = 0; ring < rings; ++ring) {
    const Complex w = scaled(turn, filter.radial[entry.radial_at(ring)]);
    store_as_real_matrix(w, forward + entry.forward_at(ring), entry.channels);
    store_as_real_matrix(scaled(conjugate(w), entry.adjoint_sign()),
                         adjoint + entry.adjoint_at(ring), entry.channels);
  }
}

__global__ void fold_filter_kernel(Filter filter, const float* __restrict__ d_filter,
                                   float* __restrict__ d_radial, float* __restrict__ d_phase) {
  const FilterEntry entry = filter_entry_of_thread(filter.channels);
  if (entry.from >= 2) return;
  const std::ptrdiff_t C = entry.channels;
  const Complex turn_back = scaled(conjugate(phase_factor(filter, entry)), entry.adjoint_sign());
  float phase_sum = 0;
#pragma unroll
  for (int ring = 0; ring < rings; ++ring) {
    const float* at = d_filter + entry.gradient_at(ring);
    const Complex of_re = load_complex(at, C);
    const Complex of_im = load_complex(at + C * entry.gradient_row(), C);
    const Complex unturned = times({of_re.re + of_im.im, of_re.im - of_im.re}, turn_back);
    d_radial[entry.radial_at(ring)] += unturned.re;
    phase_sum += filter.radial[entry.radial_at(ring)] * unturned.im;
  }
  d_phase[entry.phase_at()] += phase_sum;
}

}  // namespace

void CudaNetwork::expand_filter(const Filter& filter, float* forward, float* adjoint) {
  launch_flat(expand_filter_kernel, phase_size(filter.channels), filter, forward, adjoint);
}

void CudaNetwork::expand_filter_backward(const Filter& filter, const float* d_filter,
                                         float* d_radial, float* d_phase) {
  launch_flat(fold_filter_kernel, phase_size(filter.channels), filter, d_filter, d_radial, d_phase);
}

}  // namespace morphvq::kernels::cuda
