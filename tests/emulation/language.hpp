// What nvcc adds to C++, for the emulated GPU. The build includes it ahead of each .cu file.
#pragma once
#pragma GCC system_header
#include <cuda_runtime.h>
#include <math.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "emulation/blocks.hpp"
#include "emulation/gpu.hpp"

#undef __shared__
#undef __launch_bounds__
#define __launch_bounds__(...)
#ifdef __clang__
#define __shared__ static
#define __builtin_clear_padding(pointer)
#else
// The tag goes into the name of the variable's section, where shared_memory.ld finds it.
#define __shared__ static __attribute__((abi_tag("block_shared")))
#endif

inline const uint3& threadIdx = morphvq::emulation::position.thread;
inline const uint3& blockIdx = morphvq::emulation::position.block;
inline const dim3& blockDim = morphvq::emulation::position.block_size;
inline const dim3& gridDim = morphvq::emulation::position.grid_size;
inline constexpr int warpSize = morphvq::emulation::warp_lanes;
inline void* const dynamic_shared_memory = morphvq::emulation::shared_arena;

namespace morphvq::emulation {

template <class... Parameters>
cudaError_t launch_kernel(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                          std::type_identity_t<Parameters>... arguments) {
  static_assert((std::is_trivially_copyable_v<Parameters> && ...));
  static_assert((sizeof(Parameters) + ... + 0) <= 4096);
  const auto inspect = [](auto& argument) {
    __builtin_clear_padding(&argument);
    if (alignof(decltype(argument)) >= alignof(void*)) {
      reject_host_pointers(std::as_bytes(std::span(&argument, 1)));
    }
  };
  (inspect(arguments), ...);
  return launch_grid(*config, reinterpret_cast<const void*>(kernel), [=] { kernel(arguments...); });
}

template <class T>
T shuffle(unsigned mask, T value, int source_lane) {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T));
  bits = warp_exchange(mask, bits, source_lane).value;
  std::memcpy(&value, &bits, sizeof(T));
  return value;
}

}  // namespace morphvq::emulation

#define cudaLaunchKernelEx morphvq::emulation::launch_kernel

inline void __syncthreads(int line = __builtin_LINE()) { morphvq::emulation::block_barrier(line); }
inline void __syncwarp(unsigned mask = ~0U) { morphvq::emulation::warp_exchange(mask, 0, 0); }
inline unsigned __ballot_sync(unsigned mask, int vote) {
  return morphvq::emulation::warp_exchange(mask, vote != 0, 0).ballot;
}

// A warp shuffles in groups of `width` lanes. A lane whose source is out of reach keeps its value.
template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  const int lane = morphvq::emulation::position.lane;
  return morphvq::emulation::shuffle(mask, value, (lane & -width) + (source & (width - 1)));
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, int step, int width = warpSize) {
  const int lane = morphvq::emulation::position.lane;
  return morphvq::emulation::shuffle(mask, value, lane % width >= step ? lane - step : lane);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, int step, int width = warpSize) {
  const int lane = morphvq::emulation::position.lane;
  return morphvq::emulation::shuffle(mask, value, lane % width + step < width ? lane + step : lane);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flips, int width = warpSize) {
  const int lane = morphvq::emulation::position.lane;
  const int other = lane ^ flips;
  return morphvq::emulation::shuffle(mask, value, other < (lane & -width) + width ? other : lane);
}

template <std::integral T>
T atomicMin(T* address, std::type_identity_t<T> value) {
  const T old = *address;
  *address = std::min(old, value);
  return old;
}

template <class T>
T __ldg(const T* address) {
  return *address;
}

inline int __float_as_int(float x) { return std::bit_cast<int>(x); }
inline unsigned __float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
inline float __int_as_float(int x) { return std::bit_cast<float>(x); }
inline float __uint_as_float(unsigned x) { return std::bit_cast<float>(x); }

template <class A, class B>
std::common_type_t<A, B> min(A a, B b) {
  return std::min<std::common_type_t<A, B>>(a, b);
}
template <class A, class B>
std::common_type_t<A, B> max(A a, B b) {
  return std::max<std::common_type_t<A, B>>(a, b);
}
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline void sincospif(float x, float* sine, float* cosine) {
  sincosf(static_cast<float>(M_PI * x), sine, cosine);
}
// The C library reserves these names.
#define __expf expf
#define __logf logf
#define __sincosf sincosf
