// Many small matrices, each a sum of products of deep, narrow factors. A block computes one tile,
// whose side is chosen so that a map of up to 80 by 80 is a single tile with little waste.
#pragma once
#include <algorithm>
#include <cstddef>

#include "kernels/cuda/runtime.cuh"

namespace morphvq::kernels::cuda {

/// Element (i, k) of a factor, where k runs along the sum.
struct Factor {
  const float* data;
  int stride;
  bool row_per_k;  ///< It is data[k * stride + i], and otherwise data[i * stride + k].
  const int* row_of_k = nullptr;  ///< If given, with row_per_k: data[row_of_k[k] * stride + i].
};

struct FactorPair {
  Factor left;
  Factor right;
};

/// out(i, j) = Σ_terms Σ_k left(i, k) right(j, k), contiguous.
struct ProductSum {
  int rows;
  int columns;
  int depth;
  int terms;
  float* out;
};

namespace small_products {

constexpr int side = 16;  ///< Threads along each edge of a tile, and the depth of a stage.
constexpr int threads = side * side;
constexpr int stage_quads = side / 4 + 1;  ///< The spare one spreads rows over the banks.

/// One thread's share of a factor's stage, on its way from global to shared memory.
template <int Span>
class StageShare {
 public:
  __device__ __forceinline__ void fetch(const Factor& factor, int first_i, int width, int first_k,
                                        int depth) {
    // Neighbouring threads read neighbouring addresses, whichever way the factor lies.
    i_ = factor.row_per_k ? threadIdx.x % side : threadIdx.x / side;
    k_ = factor.row_per_k ? threadIdx.x / side : threadIdx.x % side;
    const bool inside = first_k + k_ < depth;
    std::ptrdiff_t k = first_k + k_;
    if (inside && factor.row_of_k != nullptr) k = __ldg(factor.row_of_k + k);
    const std::ptrdiff_t start = factor.row_per_k ? k * factor.stride : k;
    const std::ptrdiff_t step = factor.row_per_k ? 1 : factor.stride;
#pragma unroll
    for (int n = 0; n < Span; ++n) {
      const int i = first_i + i_ + n * side;
      values_[n] = inside && i < width ? __ldg(factor.data + start + i * step) : 0;
    }
  }

  __device__ __forceinline__ void store(float4 (&stage)[Span * side][stage_quads]) const {
#pragma unroll
    for (int n = 0; n < Span; ++n) reinterpret_cast<float*>(stage[i_ + n * side])[k_] = values_[n];
  }

 private:
  float values_[Span];
  int i_;
  int k_;
};

template <int Span>
__device__ __forceinline__ void add_stage(const float4 (&left)[Span * side][stage_quads],
                                          const float4 (&right)[Span * side][stage_quads],
                                          float (&sums)[Span][Span]) {
#pragma unroll
  for (int quad = 0; quad < side / 4; ++quad) {
    float4 b[Span];
#pragma unroll
    for (int j = 0; j < Span; ++j) b[j] = right[threadIdx.x % side + j * side][quad];
#pragma unroll
    for (int i = 0; i < Span; ++i) {
      const float4 a = left[threadIdx.x / side + i * side][quad];
#pragma unroll
      for (int j = 0; j < Span; ++j) {
        float& sum = sums[i][j];
        sum = fmaf(a.w, b[j].w, fmaf(a.z, b[j].z, fmaf(a.y, b[j].y, fmaf(a.x, b[j].x, sum))));
      }
    }
  }
}

template <int Span>
__device__ __forceinline__ void store_tile(const float (&sums)[Span][Span], const ProductSum& sum,
                                           int top, int left) {
#pragma unroll
  for (int i = 0; i < Span; ++i) {
    const int row = top + threadIdx.x / side + i * side;
#pragma unroll
    for (int j = 0; j < Span; ++j) {
      const int column = left + threadIdx.x % side + j * side;
      if (row < sum.rows && column < sum.columns) sum.out[row * sum.columns + column] = sums[i][j];
    }
  }
}

/// Grid: (sums, tiles down, tiles across). A thread holds Span by Span elements.
template <int Span, class Batch>
__global__ void __launch_bounds__(threads, 2) multiply_tiles(const Batch batch) {
  __shared__ float4 stages[2][2][Span * side][stage_quads];
  const ProductSum sum = batch.sum(blockIdx.x);
  const int top = blockIdx.y * Span * side;
  const int left = blockIdx.z * Span * side;
  if (top >= sum.rows || left >= sum.columns) return;

  float sums[Span][Span] = {};
  StageShare<Span> shares[2];
  int term = 0;
  int k = 0;
  FactorPair factors = {};
  const auto fetch_next = [&] {
    if (term == sum.terms) return false;
    if (k == 0) factors = batch.factors(blockIdx.x, term);
    shares[0].fetch(factors.left, top, sum.rows, k, sum.depth);
    shares[1].fetch(factors.right, left, sum.columns, k, sum.depth);
    k += side;
    if (k >= sum.depth) {
      k = 0;
      ++term;
    }
    return true;
  };
  // Stages alternate between two places, so one barrier each is enough.
  bool fetched = fetch_next();
  for (int place = 0; fetched; place ^= 1) {
    shares[0].store(stages[place][0]);
    shares[1].store(stages[place][1]);
    __syncthreads();
    fetched = fetch_next();
    add_stage<Span>(stages[place][0], stages[place][1], sums);
  }
  store_tile<Span>(sums, sum, top, left);
}

}  // namespace small_products

/// Computes `count` sums, none larger than (rows, columns). On the device, batch.sum(index) gives a
/// ProductSum and batch.factors(index, term) a FactorPair.
template <class Batch, int Span = 5>
void sum_products(const Batch& batch, std::size_t count, int rows, int columns) {
  const auto tiles = [](int size, int span) {
    return (size + span * small_products::side - 1) / (span * small_products::side);
  };
  if constexpr (Span > 2) {
    const int size = std::max(rows, columns);
    if (tiles(size, Span - 1) == tiles(size, Span)) {
      return sum_products<Batch, Span - 1>(batch, count, rows, columns);
    }
  }
  launch(small_products::multiply_tiles<Span, Batch>,
         dim3(count, tiles(rows, Span), tiles(columns, Span)), small_products::threads, 0, batch);
}

}  // namespace morphvq::kernels::cuda
