// Include after <hwy/highway.h>: each instruction set has a class of its own, as in vectors.hpp.
#if defined(MORPHVQ_KERNELS_CPU_VECTOR_NETWORK) == defined(HWY_TARGET_TOGGLE)
#ifdef MORPHVQ_KERNELS_CPU_VECTOR_NETWORK
#undef MORPHVQ_KERNELS_CPU_VECTOR_NETWORK
#else
#define MORPHVQ_KERNELS_CPU_VECTOR_NETWORK
#endif

#include "kernels/cpu/chunks.hpp"
#include "kernels/cpu/gemm.hpp"
#include "kernels/cpu/vectors.hpp"
#include "kernels/network_formulas.hpp"

HWY_BEFORE_NAMESPACE();
namespace morphvq::kernels::cpu::HWY_NAMESPACE {

class VectorNetwork final : public NetworkKernels {
 public:
  // filters.cpp
  void expand_filter(const Filter& filter, float* forward, float* adjoint) override;
  void expand_filter_backward(const Filter& filter, const float* d_filter, float* d_radial,
                              float* d_phase) override;
  // convolution.cpp
  void convolve(const Convolution& layer, const float* x, const float* residual, float* y) override;
  void convolve_backward(const Convolution& layer, const float* x, const float* d_y,
                         const float* residual, float* d_x, float* d_filter) override;
  // pointwise.cpp
  void rectify(const Nonlinearity& layer, const float* x, float* y) override;
  void rectify_backward(const Nonlinearity& layer, const float* x, float* gradient,
                        float* d_bias) override;
  void transport(const Transport& layer, const float* x, const float* residual, float* y) override;
  void normalise_rows(int rows, int columns, float* x, float* inverse_lengths) override;
  void normalise_rows_backward(int rows, int columns, const float* unit_rows,
                               const float* inverse_lengths, float* gradient) override;
  // head.cpp
  void head(const Head& layer, const float* x, float* f) override;
  void head_backward(const Head& layer, const float* x, const float* d_f, float* d_x,
                     float* d_weights, float* d_bias) override;
  // map_layer.cpp
  void factor_map_systems(const MapSystems& systems, float* factors) override;
  void solve_map_systems(int size, const float* factors, float* rows) override;
  void multipliers(const Multipliers& layer, const float* f, float* operators) override;
  void multipliers_backward(const Multipliers& layer, const float* d_operators,
                            float* d_f) override;
  void squared_error(int count, int size, float diagonal, float* E, const LossTerm& term) override;
  void laplacian_loss(const Spectra& spectra, const float* fmap_12, float* d_fmap_12,
                      const LossTerm& term) override;
  // teacher.cpp
  void teacher_loss(const TeacherLoss& loss, const LossTerm& term) override;
  // network_kernels.cpp
  void add_scaled(std::size_t size, float scale, const float* x, float* y) override;
  void adam(const AdamStep& update) override;
};

/// Floats that a simple pass must touch to repay a thread.
inline constexpr double floats_worth_a_thread = 1e5;
/// The same for the multiply-adds of a product.
inline constexpr double products_worth_a_thread = 4e6;

struct ComplexVector {
  FloatVector re;
  FloatVector im;
};

/// `count` numbers whose imaginary parts lie `plane` floats after their real parts.
HWY_INLINE ComplexVector load_complex(const float* from, std::ptrdiff_t plane, int count) {
  return {load_first(from, count), load_first(from + plane, count)};
}

HWY_INLINE void store_complex(const ComplexVector& z, float* to, std::ptrdiff_t plane, int count) {
  store_first(z.re, to, count);
  store_first(z.im, to + plane, count);
}

HWY_INLINE ComplexVector scaled(const ComplexVector& z, FloatVector factor) {
  return {hn::Mul(z.re, factor), hn::Mul(z.im, factor)};
}

HWY_INLINE ComplexVector mul_add(FloatVector factor, const ComplexVector& z,
                                 const ComplexVector& sum) {
  return {hn::MulAdd(factor, z.re, sum.re), hn::MulAdd(factor, z.im, sum.im)};
}

/// z exp(i angle) and z exp(−i angle).
HWY_INLINE ComplexVector turned(const ComplexVector& z, FloatVector cosine, FloatVector sine) {
  return {hn::NegMulAdd(sine, z.im, hn::Mul(cosine, z.re)),
          hn::MulAdd(sine, z.re, hn::Mul(cosine, z.im))};
}
HWY_INLINE ComplexVector turned_back(const ComplexVector& z, FloatVector cosine, FloatVector sine) {
  return {hn::MulAdd(sine, z.im, hn::Mul(cosine, z.re)),
          hn::NegMulAdd(sine, z.re, hn::Mul(cosine, z.im))};
}

HWY_INLINE FloatVector soft_magnitude(const ComplexVector& z) {
  const FloatVector softening = hn::Set(Floats{}, magnitude_softening);
  return hn::Sqrt(hn::MulAdd(z.re, z.re, hn::MulAdd(z.im, z.im, softening)));
}

HWY_INLINE void add_first(FloatVector values, float* to, int count) {
  store_first(hn::Add(values, load_first(to, count)), to, count);
}

HWY_INLINE float sum_of_lanes(FloatVector values) {
  return hn::GetLane(hn::SumOfLanes(Floats{}, values));
}

HWY_INLINE float dot(const float* a, const float* b, int size) {
  FloatVector sum = hn::Zero(Floats{});
  for (int i = 0; i < size; i += lanes) {
    const int count = std::min(lanes, size - i);
    sum = hn::MulAdd(load_first(a + i, count), load_first(b + i, count), sum);
  }
  return sum_of_lanes(sum);
}

}  // namespace morphvq::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
