// The scalar formulas and layouts that every back end's network kernels share.
#pragma once
#include <cmath>
#include <cstddef>

#include "kernels/network_kernels.hpp"

#ifdef __CUDACC__
#define MORPHVQ_HOST_DEVICE __host__ __device__
#else
#define MORPHVQ_HOST_DEVICE
#endif

namespace morphvq::kernels {

/// Where the filter from one channel of one stream to another lies in each of its arrays. In the
/// real matrices, that is the entry from real part to real part.
struct FilterEntry {
  std::ptrdiff_t channels;
  int from;  ///< m
  int to;    ///< m'
  int in;
  int out;

  [[nodiscard]] MORPHVQ_HOST_DEVICE float adjoint_sign() const { return from == to ? 1.0F : -1.0F; }
  [[nodiscard]] MORPHVQ_HOST_DEVICE std::ptrdiff_t phase_at() const {
    return ((from * 2 + to) * channels + in) * channels + out;
  }
  [[nodiscard]] MORPHVQ_HOST_DEVICE std::ptrdiff_t radial_at(int ring) const {
    return (((from * 2 + to) * rings + ring) * channels + in) * channels + out;
  }
  [[nodiscard]] MORPHVQ_HOST_DEVICE std::ptrdiff_t forward_at(int ring) const {
    return (2 * channels * ((to * 2 + from) * rings + ring) + in) * 2 * channels + out;
  }
  [[nodiscard]] MORPHVQ_HOST_DEVICE std::ptrdiff_t adjoint_at(int ring) const {
    return (2 * channels * ((from * 2 + to) * rings + ring) + out) * 2 * channels + in;
  }
  [[nodiscard]] MORPHVQ_HOST_DEVICE std::ptrdiff_t gradient_at(int ring) const {
    return (2 * channels * from + in) * gradient_row() + 2 * channels * (to * rings + ring) + out;
  }
  [[nodiscard]] MORPHVQ_HOST_DEVICE std::ptrdiff_t gradient_row() const {
    return 2 * channels * rings * 2;
  }
};

/// What turns a difference of eigenvalues into a gap of Spectra.
MORPHVQ_HOST_DEVICE inline float gap_scale(const Spectra& spectra) {
  const float last_1 = spectra.values_1[spectra.size - 1];
  const float last_2 = spectra.values_2[spectra.size - 1];
  return 1 / (last_1 < last_2 ? last_2 : last_1);
}

/// 1 / (1 − βᵗ) of AdamStep.
inline float bias_correction(double beta, int step) {
  return static_cast<float>(1 / (1 - std::pow(beta, step)));
}

}  // namespace morphvq::kernels
