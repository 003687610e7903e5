// The functional-map solve and the losses on maps. Each lane of a vector solves for one row of the
// map: a batch's factors are (packed lower triangle, lane), with reciprocals on the diagonal.
#include <algorithm>
#include <cstddef>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/map_layer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_network.hpp"

HWY_BEFORE_NAMESPACE();
namespace morphvq::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr std::ptrdiff_t triangle_row(std::ptrdiff_t i) { return i * (i + 1) / 2 * lanes; }

Chunks batch_chunks(int size) {
  const int batches = round_up(size, lanes) / lanes;
  return {batches, 1.0 * size * size * size * size / products_worth_a_thread};
}

/// Cholesky by rows, a few at a time so that their sums do not wait on each other.
void factor_batch(const MapSystems& systems, int batch, float* factors) {
  constexpr int block = 4;
  const Floats d;
  const int size = systems.spectra.size;
  const FloatVector scale = hn::Set(d, gap_scale(systems.spectra));
  const int first = batch * lanes;
  const FloatVector values_2 =
      load_first(systems.spectra.values_2 + first, std::min(lanes, size - first));
  float* L = factors + batch * triangle_row(size);
  for (int top = 0; top < size; top += block) {
    const int end = std::min(top + block, size);
    for (std::ptrdiff_t j = 0; j < end; ++j) {
      const float* rows[block];
      FloatVector sums[block];
      MORPHVQ_UNROLL for (int r = 0; r < block; ++r) {
        const std::ptrdiff_t i = std::clamp<std::ptrdiff_t>(top + r, j, end - 1);
        rows[r] = L + triangle_row(i);
        sums[r] = hn::Set(d, systems.gram[i * size + j]);
      }
      const float* row_j = L + triangle_row(j);
      for (std::ptrdiff_t k = 0; k < j * lanes; k += lanes) {
        const FloatVector L_jk = hn::LoadU(d, row_j + k);
        MORPHVQ_UNROLL for (int r = 0; r < block; ++r) {
          sums[r] = hn::NegMulAdd(hn::LoadU(d, rows[r] + k), L_jk, sums[r]);
        }
      }
      MORPHVQ_UNROLL for (int r = 0; r < block; ++r) {
        const int i = top + r;
        if (i < j || i >= end) continue;
        float* entry = L + triangle_row(i) + j * lanes;
        if (i > j) {
          hn::StoreU(hn::Mul(sums[r], hn::LoadU(d, row_j + j * lanes)), d, entry);
          continue;
        }
        const FloatVector gap =
            hn::Mul(hn::Sub(hn::Set(d, systems.spectra.values_1[j]), values_2), scale);
        const FloatVector penalty = hn::MulAdd(
            hn::Mul(gap, gap), hn::Set(d, systems.regularisation), hn::Set(d, systems.ridge));
        hn::StoreU(hn::Div(hn::Set(d, 1.0F), hn::Sqrt(hn::Add(sums[r], penalty))), d, entry);
      }
    }
  }
}

void solve_batch(std::ptrdiff_t size, int batch, const float* factors, float* all_rows) {
  const Floats d;
  const float* L = factors + batch * triangle_row(size);
  float* rows = all_rows + batch * size * lanes;
  const std::ptrdiff_t count =
      std::min<std::ptrdiff_t>(lanes, size - std::ptrdiff_t{batch} * lanes);
  float* x = scratch(Scratch::local, size * lanes);
  for (std::ptrdiff_t i = 0; i < size; ++i) {
    for (int r = 0; r < lanes; ++r) x[i * lanes + r] = r < count ? rows[r * size + i] : 0;
  }
  for (std::ptrdiff_t i = 0; i < size; ++i) {
    const float* row = L + triangle_row(i);
    FloatVector sum = hn::Load(d, x + i * lanes);
    for (std::ptrdiff_t k = 0; k < i * lanes; k += lanes) {
      sum = hn::NegMulAdd(hn::LoadU(d, row + k), hn::Load(d, x + k), sum);
    }
    hn::Store(hn::Mul(sum, hn::LoadU(d, row + i * lanes)), d, x + i * lanes);
  }
  for (std::ptrdiff_t i = size - 1; i >= 0; --i) {
    const float* row = L + triangle_row(i);
    const FloatVector solved = hn::Mul(hn::Load(d, x + i * lanes), hn::LoadU(d, row + i * lanes));
    hn::Store(solved, d, x + i * lanes);
    for (std::ptrdiff_t k = 0; k < i * lanes; k += lanes) {
      hn::Store(hn::NegMulAdd(hn::LoadU(d, row + k), solved, hn::Load(d, x + k)), d, x + k);
    }
    for (int r = 0; r < count; ++r) rows[r * size + i] = x[i * lanes + r];
  }
}

constexpr int multiplier_tile = 128;

Chunks multiplier_chunks(const Multipliers& layer) {
  return {layer.count,
          1.0 * layer.count * layer.points * layer.size * layer.size / products_worth_a_thread};
}

void one_multiplier(const Multipliers& layer, const float* channel, float* M) {
  const Floats d;
  const int width = round_up(layer.size, lanes);
  float* tile = scratch(Scratch::local, std::size_t{multiplier_tile} * width);
  for (int first = 0; first < layer.points; first += multiplier_tile) {
    const int points = std::min(multiplier_tile, layer.points - first);
    for (std::ptrdiff_t p = 0; p < points; ++p) {
      const FloatVector value = hn::Set(d, channel[(first + p) * layer.channels]);
      const float* basis = layer.basis + (first + p) * layer.size;
      for (int k = 0; k < layer.size; k += lanes) {
        hn::Store(hn::Mul(value, load_first(basis + k, std::min(lanes, layer.size - k))), d,
                  tile + p * width + k);
      }
    }
    serial_gemm({.rows = layer.size,
                 .columns = layer.size,
                 .depth = points,
                 .a = {layer.projector + first, layer.points},
                 .b = {tile, width},
                 .c = M,
                 .c_stride = layer.size,
                 .accumulate = first > 0});
  }
}

void one_multiplier_backward(const Multipliers& layer, const float* d_M, float* d_channel) {
  const int width = round_up(layer.size, lanes);
  float* tile = scratch(Scratch::local, std::size_t{multiplier_tile} * width);
  for (int first = 0; first < layer.points; first += multiplier_tile) {
    const int points = std::min(multiplier_tile, layer.points - first);
    serial_gemm({.rows = points,
                 .columns = layer.size,
                 .depth = layer.size,
                 .a = {layer.projector + first, layer.points, true},
                 .b = {d_M, layer.size},
                 .c = tile,
                 .c_stride = width});
    for (std::ptrdiff_t p = 0; p < points; ++p) {
      d_channel[(first + p) * layer.channels] +=
          dot(tile + p * width, layer.basis + (first + p) * layer.size, layer.size);
    }
  }
}

}  // namespace

void VectorNetwork::factor_map_systems(const MapSystems& systems, float* factors) {
  for_each_chunk(batch_chunks(systems.spectra.size), [&](int first, int end) {
    for (int batch = first; batch < end; ++batch) factor_batch(systems, batch, factors);
  });
}

void VectorNetwork::solve_map_systems(int size, const float* factors, float* rows) {
  for_each_chunk(batch_chunks(size), [&](int first, int end) {
    for (int batch = first; batch < end; ++batch) solve_batch(size, batch, factors, rows);
  });
}

void VectorNetwork::multipliers(const Multipliers& layer, const float* f, float* operators) {
  for_each_chunk(multiplier_chunks(layer), [&](int first, int end) {
    for (std::ptrdiff_t s = first; s < end; ++s) {
      one_multiplier(layer, f + layer.first + s, operators + s * layer.size * layer.size);
    }
  });
}

void VectorNetwork::multipliers_backward(const Multipliers& layer, const float* d_operators,
                                         float* d_f) {
  for_each_chunk(multiplier_chunks(layer), [&](int first, int end) {
    for (std::ptrdiff_t s = first; s < end; ++s) {
      one_multiplier_backward(layer, d_operators + s * layer.size * layer.size,
                              d_f + layer.first + s);
    }
  });
}

void VectorNetwork::squared_error(int count, int size, float diagonal, float* E,
                                  const LossTerm& term) {
  const int entries = size * size;
  const float weight = term.weight / static_cast<float>(count * entries);
  for (int matrix = 0; matrix < count; ++matrix, E += entries) {
    for (int i = 0; i < entries; i += size + 1) E[i] -= diagonal;
    *term.sum += weight * dot(E, E, entries);
    for (int i = 0; i < entries; ++i) E[i] *= 2 * weight;
  }
}

void VectorNetwork::laplacian_loss(const Spectra& spectra, const float* fmap_12, float* d_fmap_12,
                                   const LossTerm& term) {
  const Floats d;
  const int size = spectra.size;
  const float scale = gap_scale(spectra);
  const FloatVector weight =
      hn::Set(d, term.weight * scale * scale / static_cast<float>(size * size));
  FloatVector loss = hn::Zero(d);
  for (std::ptrdiff_t r = 0; r < size; ++r) {
    for (int c = 0; c < size; c += lanes) {
      const int count = std::min(lanes, size - c);
      const FloatVector entry = load_first(fmap_12 + r * size + c, count);
      const FloatVector gap =
          hn::Sub(load_first(spectra.values_1 + c, count), hn::Set(d, spectra.values_2[r]));
      const FloatVector half_slope = hn::Mul(hn::Mul(weight, entry), hn::Mul(gap, gap));
      loss = hn::MulAdd(half_slope, entry, loss);
      add_first(hn::Add(half_slope, half_slope), d_fmap_12 + r * size + c, count);
    }
  }
  *term.sum += sum_of_lanes(loss);
}

}  // namespace morphvq::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
