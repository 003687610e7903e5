// Each tile of squared distances lives in registers only. An index takes the place of a distance's
// lowest bits, so that one integer minimum a direction keeps both: two instructions, not three.
#include "kernels/cpu/nearest.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/nearest.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace morphvq::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int tile_rows = 4;
constexpr int tile_vectors = wide_registers ? 4 : 2;
constexpr int tile_columns = tile_vectors * lanes;
/// A key gives 8 bits to the index, so distances within 3e-5 of each other count as equal.
constexpr int key_span = 256;
constexpr std::int32_t no_key = std::numeric_limits<std::int32_t>::max();

/// The nearest so far for each point of a cloud.
class Winners {
 public:
  Winners(int count, int* nearest) : distances_(count, no_key), nearest_(nearest) {}

  void offer(int point, std::int32_t key, int index) {
    const std::int32_t distance = key & -key_span;
    if (distance < distances_[point]) {
      distances_[point] = distance;
      nearest_[point] = index;
    }
  }

 private:
  std::vector<std::int32_t> distances_;
  int* nearest_;
};

/// Non-negative floats order as their bits do. Rounding makes a distance negative only where it
/// is zero to within rounding, and such a key is rightly less than all others.
HWY_INLINE IntVector make_key(FloatVector distance, IntVector index) {
  const Ints di;
  return hn::OrAnd(index, hn::BitCast(di, distance), hn::Set(di, -key_span));
}

float squared_norm(const float* point, int dimensions) {
  FloatVector sum = hn::Zero(Floats{});
  for (int k = 0; k < dimensions; k += lanes) {
    const FloatVector part = load_first(point + k, std::min(lanes, dimensions - k));
    sum = hn::MulAdd(part, part, sum);
  }
  return hn::GetLane(hn::SumOfLanes(Floats{}, sum));
}

/// Tiles of (1 + dimensions, Width): the squared norms, then the coordinates times `factor`. The
/// last tile is filled with points at infinity.
template <int Width>
hwy::AlignedFreeUniquePtr<float[]> pack_tiles(const Cloud& cloud, int dimensions, float factor) {
  const std::size_t padded = round_up(cloud.count, Width);
  auto packed = hwy::AllocateAligned<float>(padded * (1 + dimensions));
  for (std::size_t i = 0; i < padded; ++i) {
    float* to = packed.get() + i / Width * Width * (1 + dimensions) + i % Width;
    const bool real = static_cast<int>(i) < cloud.count;
    const float* point = cloud.points + (real ? i : 0) * dimensions;
    to[0] = real ? squared_norm(point, dimensions) : std::numeric_limits<float>::infinity();
    for (int k = 0; k < dimensions; ++k) to[(1 + k) * Width] = factor * point[k];
  }
  return packed;
}

/// Lowers the keys of one tile of rows and of `vectors` vectors of columns.
HWY_INLINE void scan_row_tile(const float* rows, int row_index, const float* columns, int vectors,
                              int dimensions, IntVector (&row_keys)[tile_rows],
                              std::int32_t* column_keys) {
  const Floats d;
  const Ints di;
  for (int vector = 0; vector < vectors; vector += tile_vectors) {
    FloatVector sums[tile_rows][tile_vectors];
    MORPHVQ_UNROLL for (int r = 0; r < tile_rows; ++r) {
      MORPHVQ_UNROLL for (int v = 0; v < tile_vectors; ++v) {
        sums[r][v] = hn::Add(hn::Set(d, rows[r]), hn::Load(d, columns + v * lanes));
      }
    }
    columns += tile_columns;
    for (int k = 1; k <= dimensions; ++k, columns += tile_columns) {
      MORPHVQ_UNROLL for (int r = 0; r < tile_rows; ++r) {
        const FloatVector left = hn::Set(d, rows[k * tile_rows + r]);
        MORPHVQ_UNROLL for (int v = 0; v < tile_vectors; ++v) {
          sums[r][v] = hn::MulAdd(left, hn::Load(d, columns + v * lanes), sums[r][v]);
        }
      }
    }
    MORPHVQ_UNROLL for (int v = 0; v < tile_vectors; ++v) {
      std::int32_t* keys = column_keys + (vector + v) * lanes;
      IntVector least = hn::Load(di, keys);
      MORPHVQ_UNROLL for (int r = 0; r < tile_rows; ++r) {
        least = hn::Min(least, make_key(sums[r][v], hn::Set(di, row_index + r)));
        row_keys[r] = hn::Min(row_keys[r], make_key(sums[r][v], hn::Set(di, vector + v)));
      }
      hn::Store(least, di, keys);
    }
  }
}

}  // namespace

void search_both_ways(const NearestSearch& search) {
  const Ints di;
  const int dimensions = search.dimensions;
  const std::size_t point_size = 1 + dimensions;
  const auto rows = pack_tiles<tile_rows>(search.first, dimensions, -2);
  const auto columns = pack_tiles<tile_columns>(search.second, dimensions, 1);
  Winners row_winners(search.first.count, search.nearest_in_second);
  Winners column_winners(search.second.count, search.nearest_in_first);

  // A block is as large as its keys can index: key_span rows by key_span vectors.
  constexpr int block_columns = key_span * lanes;
  HWY_ALIGN std::int32_t column_keys[block_columns];
  for (int left = 0; left < search.second.count; left += block_columns) {
    const int width = std::min(block_columns, search.second.count - left);
    const int vectors = round_up(width, tile_columns) / lanes;
    for (int top = 0; top < search.first.count; top += key_span) {
      const int bottom = std::min(top + key_span, search.first.count);
      std::fill_n(column_keys, vectors * lanes, no_key);
      for (int row = top; row < bottom; row += tile_rows) {
        IntVector row_keys[tile_rows];
        for (IntVector& keys : row_keys) keys = hn::Set(di, no_key);
        scan_row_tile(rows.get() + row * point_size, row - top, columns.get() + left * point_size,
                      vectors, dimensions, row_keys, column_keys);
        MORPHVQ_UNROLL for (int r = 0; r < tile_rows; ++r) {
          if (row + r >= bottom) break;
          const IntVector least = hn::MinOfLanes(di, row_keys[r]);
          const auto lane = static_cast<int>(hn::FindFirstTrue(di, hn::Eq(row_keys[r], least)));
          const std::int32_t key = hn::GetLane(least);
          row_winners.offer(row + r, key, left + (key & (key_span - 1)) * lanes + lane);
        }
      }
      for (int j = 0; j < width; ++j) {
        column_winners.offer(left + j, column_keys[j], top + (column_keys[j] & (key_span - 1)));
      }
    }
  }
}

}  // namespace morphvq::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace morphvq::kernels::cpu {

HWY_EXPORT(search_both_ways);

void serial_nearest(const NearestSearch& search) { HWY_DYNAMIC_DISPATCH(search_both_ways)(search); }

}  // namespace morphvq::kernels::cpu
#endif
