// A tile of points gathers its neighbours into (point, m', m, ring, part, channel), which is still
// in cache when it meets the filter. The lists are their own transpose, so the backward pass is the
// same gather, of d_y; that one gather gives both d_x and the filter's gradient.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/convolution.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_network.hpp"

HWY_BEFORE_NAMESPACE();
namespace morphvq::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int tile_points = 48;
/// Edges are decoded ahead in runs that are long enough to fill vectors and short enough for L1.
constexpr int decoded_run = 256;
constexpr int decoded_capacity = std::max(decoded_run, max_neighbours);

struct DecodedEdges {
  HWY_ALIGN float fraction[decoded_capacity];
  HWY_ALIGN float cos_theta[decoded_capacity];
  HWY_ALIGN float sin_theta[decoded_capacity];
  HWY_ALIGN float cos_phi[decoded_capacity];
  HWY_ALIGN float sin_phi[decoded_capacity];
  int first = 0;
  int end = 0;
};

/// The weight of edge ij is receiver_weights[i] · source_weights[j].
struct Gather {
  const Neighbourhoods& discs;
  std::ptrdiff_t channels;
  const float* features;
  const float* source_weights;
  const float* receiver_weights;

  /// Floats that one stream of the result is gathered from.
  [[nodiscard]] int depth() const { return static_cast<int>(channels) * feature_planes * rings; }
  /// The padding keeps a tile's rows out of each other's cache sets.
  [[nodiscard]] int stride() const { return 2 * depth() + 16; }
};

HWY_INLINE IntVector load_bits(const std::uint32_t* from, int available) {
  HWY_ALIGN std::int32_t part[lanes] = {};
  if (available >= lanes) return hn::LoadU(Ints{}, reinterpret_cast<const std::int32_t*>(from));
  std::memcpy(part, from, available * sizeof(std::int32_t));
  return hn::Load(Ints{}, part);
}

/// Of an angle in the top bits: Taylor series of half the angle, good to 1e-7, then doubled.
HWY_INLINE void store_direction(IntVector top_bits, float* cosine, float* sine) {
  const Floats d;
  const FloatVector half = hn::Mul(hn::ConvertTo(d, hn::ShiftRight<32 - angle_bits>(top_bits)),
                                   hn::Set(d, std::numbers::pi_v<float> / (1 << angle_bits)));
  const FloatVector square = hn::Mul(half, half);
  FloatVector s = hn::Set(d, -1.0F / 39916800);
  FloatVector c = hn::Set(d, -1.0F / 3628800);
  constexpr float sine_terms[] = {1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6, 1};
  constexpr float cosine_terms[] = {1.0F / 40320, -1.0F / 720, 1.0F / 24, -1.0F / 2, 1};
  MORPHVQ_UNROLL for (int term = 0; term < 5; ++term) {
    s = hn::MulAdd(s, square, hn::Set(d, sine_terms[term]));
    c = hn::MulAdd(c, square, hn::Set(d, cosine_terms[term]));
  }
  s = hn::Mul(s, half);
  const FloatVector twice_s = hn::Add(s, s);
  hn::Store(hn::NegMulAdd(twice_s, s, hn::Set(d, 1.0F)), d, cosine);
  hn::Store(hn::Mul(twice_s, c), d, sine);
}

void decode(const Neighbourhoods& discs, int first, int needed_end, DecodedEdges& edges) {
  const Floats d;
  constexpr int full_fraction = (1 << fraction_bits) - 1;
  edges.first = first;
  edges.end = std::min(discs.edges, std::max(needed_end, first + decoded_run));
  for (int e = first; e < edges.end; e += lanes) {
    const int at = e - first;
    const IntVector links = load_bits(discs.links + e, discs.edges - e);
    const IntVector angles = load_bits(discs.angles + e, discs.edges - e);
    const FloatVector fraction = hn::ConvertTo(d, hn::And(links, hn::Set(Ints{}, full_fraction)));
    hn::Store(hn::Mul(fraction, hn::Set(d, 1.0F / full_fraction)), d, edges.fraction + at);
    store_direction(angles, edges.cos_theta + at, edges.sin_theta + at);
    store_direction(hn::ShiftLeft<angle_bits>(angles), edges.cos_phi + at, edges.sin_phi + at);
  }
}

/// One vector of channels of one point. A band's two rings stay in registers, by (m', m).
HWY_INLINE void gather_channels(const Gather& gather, const DecodedEdges& edges, int point,
                                int channel, int count, float* row) {
  const Floats d;
  const std::ptrdiff_t C = gather.channels;
  const float* features = gather.features + channel;
  const int* starts = gather.discs.starts + std::ptrdiff_t{point} * bands;
  const ComplexVector zero{hn::Zero(d), hn::Zero(d)};
  const FloatVector own_weight = hn::Set(d, gather.source_weights[point]);
  const FloatVector receiver_weight = hn::Set(d, gather.receiver_weights[point]);
  const float* own = features + point * C * feature_planes;
  ComplexVector inner[4] = {scaled(load_complex(own, C, count), own_weight), zero, zero,
                            scaled(load_complex(own + 2 * C, C, count), own_weight)};
  for (int ring = 0; ring < rings; ++ring) {
    ComplexVector outer[4] = {zero, zero, zero, zero};
    const int end = starts[std::min(ring + 1, bands)];
    for (int e = starts[ring]; e < end; ++e) {
      const int at = e - edges.first;
      const std::ptrdiff_t source = gather.discs.links[e] >> fraction_bits;
      const float* x = features + source * C * feature_planes;
      const FloatVector weight = hn::Set(d, gather.source_weights[source]);
      const FloatVector outer_weight = hn::Mul(weight, hn::Set(d, edges.fraction[at]));
      const FloatVector inner_weight = hn::Sub(weight, outer_weight);
      const FloatVector cosine = hn::Set(d, edges.cos_theta[at]);
      const FloatVector sine = hn::Set(d, edges.sin_theta[at]);
      const ComplexVector x_0 = load_complex(x, C, count);
      const ComplexVector x_1 =
          turned(load_complex(x + 2 * C, C, count), hn::Set(d, edges.cos_phi[at]),
                 hn::Set(d, edges.sin_phi[at]));
      const ComplexVector terms[4] = {x_0, turned_back(x_1, cosine, sine),
                                      turned(x_0, cosine, sine), x_1};
      MORPHVQ_UNROLL for (int pair = 0; pair < 4; ++pair) {
        inner[pair] = mul_add(inner_weight, terms[pair], inner[pair]);
        outer[pair] = mul_add(outer_weight, terms[pair], outer[pair]);
      }
    }
    MORPHVQ_UNROLL for (int pair = 0; pair < 4; ++pair) {
      store_complex(scaled(inner[pair], receiver_weight),
                    row + 2 * C * (pair * rings + ring) + channel, C, count);
      inner[pair] = outer[pair];
    }
  }
}

void gather_tile(const Gather& gather, int first, int count, DecodedEdges& edges, float* tile) {
  const int channels = static_cast<int>(gather.channels);
  for (int point = first; point < first + count; ++point, tile += gather.stride()) {
    const int* starts = gather.discs.starts + std::ptrdiff_t{point} * bands;
    if (starts[bands] > edges.end) decode(gather.discs, starts[0], starts[bands], edges);
    int c = 0;
    for (; c + lanes <= channels; c += lanes) gather_channels(gather, edges, point, c, lanes, tile);
    if (c < channels) gather_channels(gather, edges, point, c, channels - c, tile);
  }
}

/// What the gathered tiles are multiplied by, and where the products go.
struct FilterProducts {
  const float* filter;
  const float* residual;
  float* out;
  const float* x = nullptr;  ///< In the backward pass: d_filter += xᵀ · gathered.
  float* d_filter = nullptr;
};

void convolve_points(const Gather& gather, const FilterProducts& products, int first, int end) {
  const int width = 2 * static_cast<int>(gather.channels);
  const int depth = gather.depth();
  float* tile = scratch(Scratch::local, std::size_t{tile_points} * gather.stride());
  DecodedEdges edges;
  for (int point = first; point < end; point += tile_points) {
    const int count = std::min(tile_points, end - point);
    const std::ptrdiff_t offset = std::ptrdiff_t{point} * 2 * width;
    gather_tile(gather, point, count, edges, tile);
    if (products.residual != nullptr && products.residual != products.out) {
      std::copy_n(products.residual + offset, count * 2 * width, products.out + offset);
    }
    for (std::ptrdiff_t m = 0; m < 2; ++m) {
      const Operand gathered{tile + m * depth, gather.stride()};
      serial_gemm({.rows = count,
                   .columns = width,
                   .depth = depth,
                   .a = gathered,
                   .b = {products.filter + m * depth * width, width},
                   .c = products.out + offset + m * width,
                   .c_stride = 2 * width,
                   .accumulate = products.residual != nullptr});
      if (products.d_filter == nullptr) continue;
      serial_gemm({.rows = width,
                   .columns = depth,
                   .depth = count,
                   .a = {products.x + offset + m * width, 2 * width, true},
                   .b = gathered,
                   .c = products.d_filter + m * width * depth,
                   .c_stride = depth,
                   .accumulate = true});
    }
  }
}

/// A point's products cost about as much as 16 edges; a run should outweigh its own d_filter.
Chunks convolution_chunks(const Neighbourhoods& discs) {
  return {discs.points, (discs.points + discs.edges / 16.0) / 768};
}

}  // namespace

void VectorNetwork::convolve(const Convolution& layer, const float* x, const float* residual,
                             float* y) {
  const Neighbourhoods& discs = layer.discs;
  const Gather gather{discs, layer.channels, x, discs.areas, discs.inverse_disc_areas};
  const FilterProducts products{layer.forward, residual, y};
  for_each_chunk(convolution_chunks(discs),
                 [&](int first, int end) { convolve_points(gather, products, first, end); });
}

void VectorNetwork::convolve_backward(const Convolution& layer, const float* x, const float* d_y,
                                      const float* residual, float* d_x, float* d_filter) {
  const Neighbourhoods& discs = layer.discs;
  const Gather gather{discs, layer.channels, d_y, discs.inverse_disc_areas, discs.areas};
  sum_over_chunks(
      convolution_chunks(discs), {std::span(d_filter, filter_size(layer.channels))},
      [&](int first, int end, const Totals& sums) {
        convolve_points(gather, {layer.adjoint, residual, d_x, x, sums[0].data()}, first, end);
      });
}

}  // namespace morphvq::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
