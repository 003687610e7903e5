// A tile of queries meets all keys, and its logits become their gradient where they lie.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/teacher.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_network.hpp"

HWY_BEFORE_NAMESPACE();
namespace morphvq::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int query_tile = 24;
/// Exponents this far below a row's largest add nothing, and lower ones would give denormals.
constexpr float lowest_exponent = -30;
constexpr float padding_logit = -1e4F;
constexpr float padding_position = 1e3F;

/// The keys, one a column, padded to whole vectors with points that nothing is near.
struct KeyColumns {
  explicit KeyColumns(const TeacherLoss& loss) : width(round_up(loss.keys.points, lanes)) {
    const std::ptrdiff_t C = loss.channels;
    float* columns = scratch(Scratch::shared, (C + 3) * width);
    float* positions = columns + C * width;
    for (std::ptrdiff_t j = 0; j < width; ++j) {
      const bool is_key = j < loss.keys.points;
      for (std::ptrdiff_t c = 0; c < C; ++c) {
        columns[c * width + j] = is_key ? loss.keys.descriptors[j * C + c] / loss.temperature : 0;
      }
      for (std::ptrdiff_t axis = 0; axis < 3; ++axis) {
        positions[axis * width + j] = is_key ? loss.keys.latent[j * 3 + axis] : padding_position;
      }
    }
    descriptors = {columns, width};
    latent = positions;
  }

  int width;
  Operand descriptors;  ///< (channels, width), over the temperature.
  const float* latent;  ///< (3, width)
};

/// exp(x − largest) as 2ⁿ 2ʳ, with Taylor's series for |r| ≤ ½, good to 3e-7. The range is known,
/// which makes it half the work of a general exponential.
HWY_INLINE FloatVector exp_below(FloatVector x, FloatVector largest) {
  constexpr int mantissa_bits = 23;
  const Floats d;
  const FloatVector exponent = hn::Max(hn::Sub(x, largest), hn::Set(d, lowest_exponent));
  const FloatVector log2e = hn::Set(d, std::numbers::log2e_v<float>);
  // A sum with this has n in its lowest bits.
  const FloatVector rounder = hn::Set(d, 1.5F * (1 << mantissa_bits));
  const FloatVector rounded = hn::MulAdd(exponent, log2e, rounder);
  const FloatVector r = hn::MulSub(exponent, log2e, hn::Sub(rounded, rounder));
  constexpr float terms[] = {1.3333558e-3F, 9.6181291e-3F, 5.5504109e-2F,
                             0.24022651F,   0.69314718F,   1};
  FloatVector power = hn::Set(d, 1.5403530e-4F);
  MORPHVQ_UNROLL for (const float term : terms) power = hn::MulAdd(power, r, hn::Set(d, term));
  const IntVector n = hn::ShiftLeft<mantissa_bits>(hn::BitCast(Ints{}, rounded));
  return hn::BitCast(d, hn::Add(hn::BitCast(Ints{}, power), n));
}

/// Returns one query's cross-entropy, and replaces its logits by slope · (softmax − target).
float cross_entropy(const KeyColumns& keys, const float* position, float sigma, float slope,
                    float* logits, float* target) {
  const Floats d;
  const FloatVector falloff = hn::Set(d, -0.5F / (sigma * sigma));
  const FloatVector query[3] = {hn::Set(d, position[0]), hn::Set(d, position[1]),
                                hn::Set(d, position[2])};
  FloatVector top_logit = hn::Set(d, hwy::LowestValue<float>());
  FloatVector top_target = top_logit;
  for (int j = 0; j < keys.width; j += lanes) {
    FloatVector square = hn::Zero(d);
    MORPHVQ_UNROLL for (std::ptrdiff_t axis = 0; axis < 3; ++axis) {
      const FloatVector gap =
          hn::Sub(hn::Load(d, keys.latent + axis * keys.width + j), query[axis]);
      square = hn::MulAdd(gap, gap, square);
    }
    const FloatVector exponent = hn::Mul(square, falloff);
    hn::Store(exponent, d, target + j);
    top_target = hn::Max(top_target, exponent);
    top_logit = hn::Max(top_logit, hn::Load(d, logits + j));
  }
  top_logit = hn::MaxOfLanes(d, top_logit);
  top_target = hn::MaxOfLanes(d, top_target);

  FloatVector odds_sum = hn::Zero(d);
  FloatVector target_sum = hn::Zero(d);
  FloatVector shortfall = hn::Zero(d);
  for (int j = 0; j < keys.width; j += lanes) {
    const FloatVector logit = hn::Load(d, logits + j);
    const FloatVector odds = exp_below(logit, top_logit);
    const FloatVector wanted = exp_below(hn::Load(d, target + j), top_target);
    odds_sum = hn::Add(odds_sum, odds);
    target_sum = hn::Add(target_sum, wanted);
    shortfall = hn::MulAdd(wanted, hn::Sub(top_logit, logit), shortfall);
    hn::Store(odds, d, logits + j);
    hn::Store(wanted, d, target + j);
  }

  const float odds_total = sum_of_lanes(odds_sum);
  const float target_total = sum_of_lanes(target_sum);
  const FloatVector odds_slope = hn::Set(d, slope / odds_total);
  const FloatVector target_slope = hn::Set(d, slope / target_total);
  for (int j = 0; j < keys.width; j += lanes) {
    const FloatVector pull = hn::Mul(hn::Load(d, target + j), target_slope);
    hn::Store(hn::MulSub(hn::Load(d, logits + j), odds_slope, pull), d, logits + j);
  }
  return std::log(odds_total) + sum_of_lanes(shortfall) / target_total;
}

void teach_queries(const TeacherLoss& loss, const KeyColumns& keys, float weight,
                   const Totals& d_keys_and_loss, int first, int end) {
  const int C = loss.channels;
  const std::ptrdiff_t width = keys.width;
  float* tile = scratch(Scratch::local, (query_tile + 1) * width);
  float* target = tile + query_tile * width;
  for (std::ptrdiff_t query = first; query < end; query += query_tile) {
    const int count = std::min(query_tile, end - static_cast<int>(query));
    const Operand queries{loss.queries.descriptors + query * C, C};
    serial_gemm({count, keys.width, C, queries, keys.descriptors, tile, keys.width});
    float entropy = 0;
    for (std::ptrdiff_t q = 0; q < count; ++q) {
      float* logits = tile + q * width;
      std::fill(logits + loss.keys.points, logits + width, padding_logit);
      entropy += cross_entropy(keys, loss.queries.latent + (query + q) * 3, loss.sigma,
                               weight / loss.temperature, logits, target);
    }
    d_keys_and_loss[1][0] += weight * entropy;
    const Operand d_logits{tile, keys.width};
    serial_gemm({count,
                 C,
                 loss.keys.points,
                 d_logits,
                 {loss.keys.descriptors, C},
                 loss.queries.d_descriptors + query * C,
                 C,
                 true});
    serial_gemm({loss.keys.points, C, count, d_logits.transpose(), queries,
                 d_keys_and_loss[0].data(), C, true});
  }
}

}  // namespace

void VectorNetwork::teacher_loss(const TeacherLoss& loss, const LossTerm& term) {
  const KeyColumns keys(loss);
  const std::size_t key_floats = static_cast<std::size_t>(loss.keys.points) * loss.channels;
  const double products = static_cast<double>(key_floats) * loss.queries.points;
  const float weight = term.weight / static_cast<float>(loss.queries.points);
  sum_over_chunks({loss.queries.points, products / products_worth_a_thread},
                  {std::span(loss.keys.d_descriptors, key_floats), std::span(term.sum, 1)},
                  [&](int first, int end, const Totals& sums) {
                    teach_queries(loss, keys, weight, sums, first, end);
                  });
}

}  // namespace morphvq::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
