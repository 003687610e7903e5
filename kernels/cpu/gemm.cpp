// Our products are small, thin and mostly in cache, so A is read where it lies, by broadcasts, and
// B is copied only when it is transposed or ends in part of a vector.
#include "kernels/cpu/gemm.hpp"

#include <omp.h>

#include <algorithm>
#include <cstddef>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/gemm.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace morphvq::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int depth_block = 128;
constexpr int max_vectors = wide_registers ? 4 : 2;

/// A strip of C, at most max_vectors wide, and the parts of A and B that add to it.
struct Strip {
  const float* a;
  std::ptrdiff_t a_row_step;
  std::ptrdiff_t a_depth_step;
  const float* b;
  std::ptrdiff_t b_stride;
  float* c;
  std::ptrdiff_t c_stride;
  int columns;
  int depth;
  bool accumulate;
};

template <int Rows, int Vectors>
HWY_INLINE void multiply_tile(const Strip& strip, int first_row) {
  const Floats d;
  FloatVector sums[Rows][Vectors];
  MORPHVQ_UNROLL for (auto& row : sums) { MORPHVQ_UNROLL for (auto& sum : row) sum = hn::Zero(d); }
  const float* a = strip.a + first_row * strip.a_row_step;
  const float* b = strip.b;
  for (int k = 0; k < strip.depth; ++k, a += strip.a_depth_step, b += strip.b_stride) {
    FloatVector right[Vectors];
    MORPHVQ_UNROLL for (int v = 0; v < Vectors; ++v) right[v] = hn::LoadU(d, b + v * lanes);
    MORPHVQ_UNROLL for (int r = 0; r < Rows; ++r) {
      const FloatVector left = hn::Set(d, a[r * strip.a_row_step]);
      MORPHVQ_UNROLL for (int v = 0; v < Vectors; ++v) {
        sums[r][v] = hn::MulAdd(left, right[v], sums[r][v]);
      }
    }
  }
  const int last_count = strip.columns - (Vectors - 1) * lanes;
  MORPHVQ_UNROLL for (int r = 0; r < Rows; ++r) {
    MORPHVQ_UNROLL for (int v = 0; v < Vectors; ++v) {
      float* c = strip.c + (first_row + r) * strip.c_stride + v * lanes;
      const int count = v + 1 < Vectors ? lanes : last_count;
      store_first(strip.accumulate ? hn::Add(sums[r][v], load_first(c, count)) : sums[r][v], c,
                  count);
    }
  }
}

template <int Vectors>
void multiply_strip(const Strip strip, int rows) {
  if constexpr (Vectors > 1) {
    if (strip.columns <= (Vectors - 1) * lanes) return multiply_strip<Vectors - 1>(strip, rows);
  }
  constexpr int tile_rows = Vectors == max_vectors ? 6 : 8;
  int row = 0;
  for (; row + tile_rows <= rows; row += tile_rows) multiply_tile<tile_rows, Vectors>(strip, row);
  for (; row + 4 <= rows; row += 4) multiply_tile<4, Vectors>(strip, row);
  for (; row + 2 <= rows; row += 2) multiply_tile<2, Vectors>(strip, row);
  if (row < rows) multiply_tile<1, Vectors>(strip, row);
}

/// Copies a (depth, columns) part of B into rows of `width` floats, padded with zeros.
void pack(const Operand& b, int depth, int columns, int width, float* packed) {
  const Floats d;
  if (!b.transposed) {
    for (std::ptrdiff_t k = 0; k < depth; ++k) {
      for (int j = 0; j < columns; j += lanes) {
        hn::Store(load_first(b.data + k * b.stride + j, std::min(lanes, columns - j)), d,
                  packed + k * width + j);
      }
    }
    return;
  }
  for (std::ptrdiff_t k = 0; k < depth; ++k) {
    hn::Store(hn::Zero(d), d, packed + (k + 1) * width - lanes);
  }
  for (std::ptrdiff_t j = 0; j < columns; ++j) {
    for (std::ptrdiff_t k = 0; k < depth; ++k) packed[k * width + j] = b.data[j * b.stride + k];
  }
}

}  // namespace

void multiply(const Gemm& p) {
  constexpr int strip_columns = max_vectors * lanes;
  HWY_ALIGN float packed[depth_block * strip_columns];
  const std::ptrdiff_t a_depth_step = p.a.transposed ? p.a.stride : 1;
  // One pass even at depth 0, which must still clear C.
  for (int k = 0; k < std::max(p.depth, 1); k += depth_block) {
    for (int j = 0; j < p.columns; j += strip_columns) {
      const std::ptrdiff_t b_row = p.b.transposed ? j : k;
      Strip strip{.a = p.a.data + k * a_depth_step,
                  .a_row_step = p.a.transposed ? 1 : p.a.stride,
                  .a_depth_step = a_depth_step,
                  .b = p.b.data + b_row * p.b.stride + (p.b.transposed ? k : j),
                  .b_stride = p.b.stride,
                  .c = p.c + j,
                  .c_stride = p.c_stride,
                  .columns = std::min(strip_columns, p.columns - j),
                  .depth = std::min(depth_block, p.depth - k),
                  .accumulate = p.accumulate || k > 0};
      if (p.b.transposed || strip.columns % lanes != 0 || p.b.stride % lanes != 0) {
        const int width = round_up(strip.columns, lanes);
        pack({strip.b, p.b.stride, p.b.transposed}, strip.depth, strip.columns, width, packed);
        strip.b = packed;
        strip.b_stride = width;
      }
      multiply_strip<max_vectors>(strip, p.rows);
    }
  }
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace morphvq::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace morphvq::kernels::cpu {

HWY_EXPORT(multiply);
HWY_EXPORT(target_name);

void serial_gemm(const Gemm& product) { HWY_DYNAMIC_DISPATCH(multiply)(product); }

void gemm(const Gemm& product) {
  constexpr int band_rows = 192;  // A band of A stays in cache while B's strips pass.
  constexpr int shared_columns = 64;
  constexpr double work_worth_threads = 4e6;
  const double work = static_cast<double>(product.rows) * product.columns * product.depth;
  const auto multiply_block = [&](int row, int column, int columns) {
    Gemm block = product;
    block.rows = std::min(band_rows, product.rows - row);
    block.columns = std::min(columns, product.columns - column);
    block.a.data += static_cast<std::ptrdiff_t>(row) * (block.a.transposed ? 1 : block.a.stride);
    block.b.data += static_cast<std::ptrdiff_t>(column) * (block.b.transposed ? block.b.stride : 1);
    block.c += static_cast<std::ptrdiff_t>(row) * block.c_stride + column;
    serial_gemm(block);
  };
  if (work < work_worth_threads || omp_in_parallel() != 0) {
    for (int row = 0; row < product.rows; row += band_rows) multiply_block(row, 0, product.columns);
    return;
  }
  // Columns are shared out too, or a deep product of few rows would have one thread.
#pragma omp parallel for collapse(2)
  for (int row = 0; row < product.rows; row += band_rows) {
    for (int column = 0; column < product.columns; column += shared_columns) {
      multiply_block(row, column, shared_columns);
    }
  }
}

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace morphvq::kernels::cpu
#endif
