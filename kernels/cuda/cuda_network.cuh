// The network's kernels on a GPU, and the arithmetic that they share.
#pragma once
#include <algorithm>
#include <cstddef>

#include "kernels/cuda/runtime.cuh"
#include "kernels/network_formulas.hpp"

namespace morphvq::kernels::cuda {

class CudaNetwork final : public NetworkKernels {
 public:
  // filters.cu
  void expand_filter(const Filter& filter, float* forward, float* adjoint) override;
  void expand_filter_backward(const Filter& filter, const float* d_filter, float* d_radial,
                              float* d_phase) override;
  // convolution.cu
  void convolve(const Convolution& layer, const float* x, const float* residual, float* y) override;
  void convolve_backward(const Convolution& layer, const float* x, const float* d_y,
                         const float* residual, float* d_x, float* d_filter) override;
  // pointwise.cu
  void rectify(const Nonlinearity& layer, const float* x, float* y) override;
  void rectify_backward(const Nonlinearity& layer, const float* x, float* gradient,
                        float* d_bias) override;
  void transport(const Transport& layer, const float* x, const float* residual, float* y) override;
  void normalise_rows(int rows, int columns, float* x, float* inverse_lengths) override;
  void normalise_rows_backward(int rows, int columns, const float* unit_rows,
                               const float* inverse_lengths, float* gradient) override;
  // head.cu
  void head(const Head& layer, const float* x, float* f) override;
  void head_backward(const Head& layer, const float* x, const float* d_f, float* d_x,
                     float* d_weights, float* d_bias) override;
  // map_systems.cu
  void factor_map_systems(const MapSystems& systems, float* factors) override;
  void solve_map_systems(int size, const float* factors, float* rows) override;
  // multipliers.cu
  void multipliers(const Multipliers& layer, const float* f, float* operators) override;
  void multipliers_backward(const Multipliers& layer, const float* d_operators,
                            float* d_f) override;
  // map_losses.cu
  void squared_error(int count, int size, float diagonal, float* E, const LossTerm& term) override;
  void laplacian_loss(const Spectra& spectra, const float* fmap_12, float* d_fmap_12,
                      const LossTerm& term) override;
  // teacher.cu
  void teacher_loss(const TeacherLoss& loss, const LossTerm& term) override;
  // optimiser.cu
  void add_scaled(std::size_t size, float scale, const float* x, float* y) override;
  void adam(const AdamStep& update) override;
};

/// The block of every kernel here that does not size its own.
inline constexpr int block_threads = 256;
inline constexpr int warp_lanes = 32;
inline constexpr int block_warps = block_threads / warp_lanes;

/// How many groups of `size` cover `count`.
__host__ __device__ constexpr int groups_of(int size, std::size_t count) {
  return static_cast<int>((count + size - 1) / size);
}

/// Starts a thread for each of `count` items, and a few more; flat_thread() tells them apart.
template <class Kernel, class... Arguments>
void launch_flat(Kernel kernel, std::size_t count, const Arguments&... arguments) {
  launch(kernel, dim3(groups_of(block_threads, count)), dim3(block_threads), 0, arguments...);
}

__device__ __forceinline__ std::ptrdiff_t flat_thread() {
  return static_cast<std::ptrdiff_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

/// How many points to take at a time, so that their scratch stays within a large L2 cache.
inline int points_per_pass(int points, std::size_t floats_per_point) {
  constexpr std::size_t scratch_floats = std::size_t{8} << 20;
  constexpr std::size_t most_points = 16384;
  const std::size_t most =
      std::clamp<std::size_t>(scratch_floats / floats_per_point, 1, most_points);
  return std::min(points, static_cast<int>(most));
}

struct Complex {
  float re = 0;
  float im = 0;
};

/// A number whose imaginary part lies `plane` floats after its real part.
__device__ __forceinline__ Complex load_complex(const float* from, std::ptrdiff_t plane) {
  return {from[0], from[plane]};
}

__device__ __forceinline__ void store_complex(Complex z, float* to, std::ptrdiff_t plane) {
  to[0] = z.re;
  to[plane] = z.im;
}

__device__ __forceinline__ Complex scaled(Complex z, float factor) {
  return {z.re * factor, z.im * factor};
}

__device__ __forceinline__ Complex mul_add(float factor, Complex z, Complex sum) {
  return {factor * z.re + sum.re, factor * z.im + sum.im};
}

__device__ __forceinline__ Complex conjugate(Complex z) { return {z.re, -z.im}; }

__device__ __forceinline__ Complex times(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

__device__ __forceinline__ float soft_square(Complex z) {
  return fmaf(z.re, z.re, fmaf(z.im, z.im, magnitude_softening));
}

/// max(x, 0), which unlike fmaxf keeps a NaN for the trainer to find.
__device__ __forceinline__ float positive_part(float x) { return x < 0 ? 0 : x; }

}  // namespace morphvq::kernels::cuda
