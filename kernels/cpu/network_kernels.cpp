// The optimiser, and the choice of instruction set for all of the network's kernels.
#include <algorithm>
#include <cstddef>

#include "kernels/cpu/cpu_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/network_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_network.hpp"

HWY_BEFORE_NAMESPACE();
namespace morphvq::kernels::cpu::HWY_NAMESPACE {
namespace {

void adam_range(const AdamStep& update, std::size_t first, std::size_t end) {
  const Floats d;
  const FloatVector rate = hn::Set(d, update.rate * bias_correction(update.beta_1, update.step));
  const FloatVector square_scale = hn::Set(d, bias_correction(update.beta_2, update.step));
  for (std::size_t i = first; i < end; i += lanes) {
    const int count = static_cast<int>(std::min<std::size_t>(lanes, end - i));
    const FloatVector g = load_first(update.gradient + i, count);
    FloatVector mean = load_first(update.mean + i, count);
    FloatVector square = load_first(update.square + i, count);
    mean = hn::MulAdd(hn::Set(d, 1 - update.beta_1), hn::Sub(g, mean), mean);
    square = hn::MulAdd(hn::Set(d, 1 - update.beta_2), hn::MulSub(g, g, square), square);
    store_first(mean, update.mean + i, count);
    store_first(square, update.square + i, count);
    const FloatVector spread =
        hn::Add(hn::Sqrt(hn::Mul(square, square_scale)), hn::Set(d, update.epsilon));
    add_first(hn::Neg(hn::Div(hn::Mul(rate, mean), spread)), update.parameters + i, count);
  }
}

void add_scaled_range(float scale, const float* x, float* y, std::size_t first, std::size_t end) {
  for (std::size_t i = first; i < end; i += lanes) {
    const int count = static_cast<int>(std::min<std::size_t>(lanes, end - i));
    add_first(hn::Mul(hn::Set(Floats{}, scale), load_first(x + i, count)), y + i, count);
  }
}

Chunks flat_chunks(std::size_t size) {
  return {static_cast<int>(size), static_cast<double>(size) / floats_worth_a_thread};
}

}  // namespace

void VectorNetwork::add_scaled(std::size_t size, float scale, const float* x, float* y) {
  for_each_chunk(flat_chunks(size),
                 [&](int first, int end) { add_scaled_range(scale, x, y, first, end); });
}

void VectorNetwork::adam(const AdamStep& update) {
  for_each_chunk(flat_chunks(update.size),
                 [&](int first, int end) { adam_range(update, first, end); });
}

NetworkKernels& vector_network() {
  static VectorNetwork kernels;
  return kernels;
}

}  // namespace morphvq::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace morphvq::kernels::cpu {

HWY_EXPORT(vector_network);

NetworkKernels& network_kernels() { return HWY_DYNAMIC_DISPATCH(vector_network)(); }

}  // namespace morphvq::kernels::cpu
#endif
