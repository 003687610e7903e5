// Short names for Highway's vectors. Include after <hwy/highway.h>: like it, this file is compiled
// once for each instruction set, which the toggling guard allows.
#if defined(MORPHVQ_KERNELS_CPU_VECTORS) == defined(HWY_TARGET_TOGGLE)
#ifdef MORPHVQ_KERNELS_CPU_VECTORS
#undef MORPHVQ_KERNELS_CPU_VECTORS
#else
#define MORPHVQ_KERNELS_CPU_VECTORS
#endif

#include <hwy/highway.h>

#include <algorithm>

/// Arrays of vectors stay in registers only when their loops are unrolled.
#define MORPHVQ_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace morphvq::kernels::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Ints = hn::RebindToSigned<Floats>;
using FloatVector = hn::Vec<Floats>;
using IntVector = hn::Vec<Ints>;

inline constexpr int lanes = static_cast<int>(hn::MaxLanes(Floats{}));
/// AVX-512 has 32 registers and cheap masks; the others are tiled for 16.
inline constexpr bool wide_registers = lanes == 16;

constexpr int round_up(int count, int multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

/// The first `count` floats, then zeros; no other memory is touched.
HWY_INLINE FloatVector load_first(const float* from, int count) {
  const Floats d;
  if (count == lanes) return hn::LoadU(d, from);
  if constexpr (wide_registers) return hn::MaskedLoad(hn::FirstN(d, count), d, from);
  HWY_ALIGN float part[lanes] = {};
  std::copy_n(from, count, part);
  return hn::Load(d, part);
}

HWY_INLINE void store_first(FloatVector values, float* to, int count) {
  const Floats d;
  if (count == lanes) return hn::StoreU(values, d, to);
  if constexpr (wide_registers) return hn::BlendedStore(values, hn::FirstN(d, count), d, to);
  HWY_ALIGN float part[lanes];
  hn::Store(values, d, part);
  std::copy_n(part, count, to);
}

}  // namespace morphvq::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
