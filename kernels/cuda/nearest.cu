// A block holds one tile of distances in registers, 8 by 8 to a thread. An index takes the place of
// a distance's lowest bits, so an integer minimum finds both, and in any order: tiles meet through
// atomic minima and still give the same answer every time.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "kernels/buffer.hpp"
#include "kernels/cuda/nearest.cuh"
#include "kernels/cuda/runtime.cuh"
#include "kernels/distinct_clouds.hpp"

namespace morphvq::kernels::cuda {
namespace {

constexpr int tile_points = 128;
constexpr int search_side = 16;  ///< Threads along each edge of a tile.
constexpr int search_threads = search_side * search_side;
constexpr int thread_points = tile_points / search_side;
constexpr int stage_dimensions = 8;  ///< A stage is one float4 of each cloud to a thread.
constexpr int row_quads = tile_points / 4;
constexpr int index_mask = 255;
constexpr int no_key = std::numeric_limits<int>::max();

/// A distance in the high half and a point in the low half.
using Winner = unsigned long long;

/// A cloud in tiles of (1 + staged dimensions, tile_points): half the squared norms, then the
/// coordinates. Points at infinity and zero coordinates fill the edges.
struct PackedCloud {
  Cloud cloud;
  int dimensions;
  std::size_t start;  ///< In floats.
};

/// One cloud's part in a search. Searches are consecutive pairs of these.
struct SearchSide {
  PackedCloud packed;
  std::size_t first_winner;
  int* nearest;
};

__host__ __device__ constexpr int stages_of(int dimensions) {
  return (dimensions + stage_dimensions - 1) / stage_dimensions;
}

__host__ __device__ constexpr std::size_t tile_floats(int dimensions) {
  return std::size_t{tile_points} * (1 + stages_of(dimensions) * stage_dimensions);
}

constexpr int tiles_of(int points) { return (points + tile_points - 1) / tile_points; }

/// Grid: (tiles, clouds).
__global__ void pack_clouds(const PackedCloud* clouds, float* __restrict__ packed) {
  const auto [cloud, dimensions, start] = clouds[blockIdx.y];
  const int first = blockIdx.x * tile_points;
  if (first >= cloud.count) return;
  const std::size_t point = first + threadIdx.x;
  const bool real = static_cast<int>(point) < cloud.count;
  float* to = packed + start + blockIdx.x * tile_floats(dimensions) + threadIdx.x;
  float norm = 0;
  for (int k = 0; k < stages_of(dimensions) * stage_dimensions; ++k) {
    const float x = real && k < dimensions ? __ldg(cloud.points + point * dimensions + k) : 0;
    norm = fmaf(x, x, norm);
    to[(1 + k) * tile_points] = x;
  }
  to[0] = real ? norm / 2 : INFINITY;
}

/// Grid: (tiles, sides).
__global__ void clear_winners(const SearchSide* sides, Winner* winners) {
  const SearchSide& side = sides[blockIdx.y];
  const int point = blockIdx.x * tile_points + threadIdx.x;
  if (point < side.packed.cloud.count) winners[side.first_winner + point] = ~Winner{0};
}

/// Grid: (tiles, sides).
__global__ void report_winners(const SearchSide* sides, const Winner* winners) {
  const SearchSide& side = sides[blockIdx.y];
  const int point = blockIdx.x * tile_points + threadIdx.x;
  if (point >= side.packed.cloud.count) return;
  // Among non-finite points the filling can win, and must not become an index.
  const int last = sides[blockIdx.y ^ 1].packed.cloud.count - 1;
  const auto winner = static_cast<int>(winners[side.first_winner + point] & 0x7fffffff);
  side.nearest[point] = winner < last ? winner : last;
}

/// A thread has four neighbouring points in each half of a tile, so a warp reads without conflicts.
__device__ __forceinline__ int point_in_tile(int lane, int i) {
  return i / 4 * (tile_points / 2) + 4 * lane + i % 4;
}

__device__ __forceinline__ void read_points(const float4* row, int lane,
                                            float (&values)[thread_points]) {
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const float4 quad = row[half * search_side + lane];
    values[4 * half] = quad.x;
    values[4 * half + 1] = quad.y;
    values[4 * half + 2] = quad.z;
    values[4 * half + 3] = quad.w;
  }
}

/// One thread's part of a tile: |a|²/2 + |b|²/2 − a·b.
class HalfDistances {
 public:
  __device__ __forceinline__ HalfDistances(const float4* row_norms, const float4* column_norms) {
    for_each_pair(row_norms, column_norms, [](float& sum, float a, float b) { sum = a + b; });
  }

  __device__ __forceinline__ void add_dimension(const float4* rows, const float4* columns) {
    for_each_pair(rows, columns, [](float& sum, float a, float b) { sum = fmaf(-a, b, sum); });
  }

  /// The least key of each of this thread's rows and columns, to keys[side][thread][point].
  /// Non-negative floats order as their bits do; one that rounding made negative is rightly least.
  template <class Keys>
  __device__ __forceinline__ void write_keys(Keys& keys) const {
#pragma unroll
    for (int i = 0; i < thread_points; ++i) {
      int of_row = no_key;
      int of_column = no_key;
#pragma unroll
      for (int j = 0; j < thread_points; ++j) {
        of_row = least(of_row, key(sums_[i][j], point_in_tile(column_lane(), j)));
        of_column = least(of_column, key(sums_[j][i], point_in_tile(row_lane(), j)));
      }
      keys[0][column_lane()][point_in_tile(row_lane(), i)] = of_row;
      keys[1][row_lane()][point_in_tile(column_lane(), i)] = of_column;
    }
  }

  static __device__ __forceinline__ int least(int a, int b) { return a < b ? a : b; }

 private:
  static __device__ __forceinline__ int row_lane() { return threadIdx.x / search_side; }
  static __device__ __forceinline__ int column_lane() { return threadIdx.x % search_side; }
  static __device__ __forceinline__ int key(float distance, int index) {
    return (__float_as_int(distance) & ~index_mask) | index;
  }

  template <class Update>
  __device__ __forceinline__ void for_each_pair(const float4* rows, const float4* columns,
                                                Update update) {
    float a[thread_points];
    float b[thread_points];
    read_points(rows, row_lane(), a);
    read_points(columns, column_lane(), b);
#pragma unroll
    for (int i = 0; i < thread_points; ++i) {
#pragma unroll
      for (int j = 0; j < thread_points; ++j) update(sums_[i][j], a[i], b[j]);
    }
  }

  float sums_[thread_points][thread_points];
};

/// The next stage travels through registers while this one is used from shared memory.
__device__ __forceinline__ HalfDistances tile_distances(const float4* rows, const float4* columns,
                                                        int dimensions) {
  __shared__ float4 staged[2][2][search_threads];
  HalfDistances distances(rows, columns);
  float4 next_rows = {};
  float4 next_columns = {};
  const auto fetch = [&](int stage) {
    if (stage * stage_dimensions >= dimensions) return;
    next_rows = rows[row_quads + stage * search_threads + threadIdx.x];
    next_columns = columns[row_quads + stage * search_threads + threadIdx.x];
  };
  fetch(0);
  for (int stage = 0; stage < stages_of(dimensions); ++stage) {
    auto& [a, b] = staged[stage % 2];
    a[threadIdx.x] = next_rows;
    b[threadIdx.x] = next_columns;
    __syncthreads();
    fetch(stage + 1);
    const int left = dimensions - stage * stage_dimensions;
    if (left >= stage_dimensions) {
#pragma unroll
      for (int k = 0; k < stage_dimensions; ++k) {
        distances.add_dimension(a + k * row_quads, b + k * row_quads);
      }
    } else {
#pragma unroll 1
      for (int k = 0; k < left; ++k) distances.add_dimension(a + k * row_quads, b + k * row_quads);
    }
  }
  return distances;
}

/// Grid: (tiles of the second cloud, tiles of the first, searches).
__global__ void __launch_bounds__(search_threads, 2)
    search_tiles(const SearchSide* __restrict__ sides, const float* __restrict__ packed,
                 Winner* winners) {
  const SearchSide* pair = sides + 2 * blockIdx.z;
  const int top = blockIdx.y * tile_points;
  const int left = blockIdx.x * tile_points;
  if (top >= pair[0].packed.cloud.count || left >= pair[1].packed.cloud.count) return;
  const int dimensions = pair[0].packed.dimensions;
  const auto tile = [&](int side, unsigned index) {
    return reinterpret_cast<const float4*>(packed + pair[side].packed.start +
                                           index * tile_floats(dimensions));
  };
  __shared__ int keys[2][search_side][tile_points + 1];
  tile_distances(tile(0, blockIdx.y), tile(1, blockIdx.x), dimensions).write_keys(keys);
  __syncthreads();

  // Half of the threads finish a row each, and the others a column.
  const int side = threadIdx.x / tile_points;
  const int place = threadIdx.x % tile_points;
  const int point = (side == 0 ? top : left) + place;
  if (point >= pair[side].packed.cloud.count) return;
  int key = no_key;
#pragma unroll
  for (int lane = 0; lane < search_side; ++lane) {
    key = HalfDistances::least(key, keys[side][lane][place]);
  }
  const Winner distance = static_cast<unsigned>(key & ~index_mask) ^ 0x80000000U;  // Keeps order.
  const Winner nearest = (side == 0 ? left : top) + (key & index_mask);
  atomicMin(winners + pair[side].first_winner + point, distance << 32 | nearest);
}

/// Where a batch lies in scratch memory.
struct SearchPlan {
  explicit SearchPlan(std::span<const NearestSearch> batch) {
    const DistinctClouds distinct(batch);
    for (const auto& [cloud, dimensions] : distinct.entries) {
      clouds.push_back({cloud, dimensions, packed_floats});
      packed_floats += tiles_of(cloud.count) * tile_floats(dimensions);
    }
    for (const NearestSearch& search : batch) {
      for (int* nearest : {search.nearest_in_second, search.nearest_in_first}) {
        const PackedCloud& packed = clouds[distinct.of_side[sides.size()]];
        sides.push_back({packed, winners, nearest});
        winners += packed.cloud.count;
      }
      row_tiles = std::max(row_tiles, tiles_of(search.first.count));
      column_tiles = std::max(column_tiles, tiles_of(search.second.count));
    }
  }

  std::vector<PackedCloud> clouds;
  std::vector<SearchSide> sides;
  std::size_t packed_floats = 0;
  std::size_t winners = 0;
  int row_tiles = 0;
  int column_tiles = 0;
};

void search_together(std::span<const NearestSearch> batch) {
  const SearchPlan plan(batch);
  const auto clouds = Buffer<PackedCloud>::from(device(), plan.clouds);
  const auto sides = Buffer<SearchSide>::from(device(), plan.sides);
  Buffer<float> packed(device(), plan.packed_floats);
  Buffer<Winner> winners(device(), plan.winners);
  const int tiles = std::max(plan.row_tiles, plan.column_tiles);
  const dim3 points(tiles, sides.size());
  launch(pack_clouds, dim3(tiles, clouds.size()), tile_points, 0, clouds.data(), packed.data());
  launch(clear_winners, points, tile_points, 0, sides.data(), winners.data());
  launch(search_tiles, dim3(plan.column_tiles, plan.row_tiles, batch.size()), search_threads, 0,
         sides.data(), packed.data(), winners.data());
  launch(report_winners, points, tile_points, 0, sides.data(), winners.data());
}

}  // namespace

void nearest_neighbours(std::span<const NearestSearch> batch) {
  constexpr std::size_t most_searches = 16384;  // A grid's second and third sizes have 16 bits.
  for (std::size_t start = 0; start < batch.size(); start += most_searches) {
    search_together(batch.subspan(start, std::min(most_searches, batch.size() - start)));
  }
}

}  // namespace morphvq::kernels::cuda
