// A tile is a leaf of each cloud, and its distances live in registers only. An index takes the
// place of a distance's lowest bits, so that one integer minimum a direction keeps both. Tiles
// whose boxes lie too far apart to hold anyone's nearest point are skipped: on surfaces, most of
// them. In many dimensions, a tile is also given up when its leading ones already put it too far.
#include "kernels/cpu/nearest.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "kernels/cpu/leaves.hpp"
#include "kernels/distinct_clouds.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/nearest.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace morphvq::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int leaf_vectors = leaf_points / lanes;
/// Where one vector holds a leaf, a row meets two, or loading it would take as long as multiplying.
constexpr int tile_leaves = leaf_vectors == 1 ? 2 : 1;
constexpr int tile_vectors = tile_leaves * leaf_vectors;
constexpr int rows_at_once = std::max((wide_registers ? 16 : 8) / tile_vectors, 1);
/// A key gives 8 bits to the index, so distances within 3e-5 of each other count as equal.
constexpr int key_span = 256;
constexpr int leaves_per_key = key_span / leaf_points;
constexpr std::int32_t no_key = std::numeric_limits<std::int32_t>::max();
constexpr float unlimited = std::numeric_limits<float>::infinity();

/// Non-negative floats order as their bits do. Rounding makes a distance negative only where it
/// is zero to within rounding, and such a key is rightly less than all others.
HWY_INLINE IntVector make_key(FloatVector distance, IntVector index) {
  const Ints di;
  return hn::OrAnd(index, hn::BitCast(di, distance), hn::Set(di, -key_span));
}

/// Highway's Iota() of a variable goes through memory.
HWY_INLINE IntVector counting_from(int first) {
  return hn::Add(hn::Iota(Ints{}, 0), hn::Set(Ints{}, first));
}

/// The nearest so far for each point of a cloud, both in their leaves' order.
class Winners {
 public:
  explicit Winners(const Leaves& cloud)
      : cloud_(cloud), distances_(cloud.order.size(), no_key), nearest_(cloud.order.size(), 0) {}

  /// For a vector of points from `first` on. Of equals the earlier wins, whichever came first.
  HWY_INLINE void offer(int first, IntVector keys, IntVector nearest) {
    const Ints di;
    const IntVector distances = hn::And(keys, hn::Set(di, -key_span));
    const IntVector least = hn::LoadU(di, &distances_[first]);
    const IntVector winners = hn::LoadU(di, &nearest_[first]);
    const auto better = hn::Or(hn::Lt(distances, least),
                               hn::And(hn::Eq(distances, least), hn::Lt(nearest, winners)));
    hn::StoreU(hn::Min(distances, least), di, &distances_[first]);
    hn::StoreU(hn::IfThenElse(better, nearest, winners), di, &nearest_[first]);
  }

  /// For a vector of points from `first` on, the halved square beyond which none can win or tie.
  [[nodiscard]] HWY_INLINE FloatVector limits(int first, float rounding) const {
    const Ints di;
    const IntVector worst =
        hn::Or(hn::Max(hn::LoadU(di, &distances_[first]), hn::Zero(di)), hn::Set(di, key_span - 1));
    const IntVector bounded = hn::Min(worst, hn::Set(di, std::bit_cast<std::int32_t>(unlimited)));
    return hn::Add(hn::BitCast(Floats{}, bounded), hn::Set(Floats{}, rounding));
  }

  /// For each leaf, the squared distance beyond which no point can win or tie.
  [[nodiscard]] std::vector<float> reach(float rounding) const {
    const Floats d;
    std::vector<float> reach(cloud_.lows[0].size(), 0);
    for (int leaf = 0; leaf < cloud_.count; ++leaf) {
      FloatVector worst = hn::Zero(d);
      MORPHVQ_UNROLL for (int i = 0; i < leaf_points; i += lanes) {
        worst = hn::Max(worst, limits(leaf * leaf_points + i, rounding));
      }
      reach[leaf] = 2 * hn::GetLane(hn::MaxOfLanes(d, worst));
    }
    return reach;
  }

  void report(const Leaves& other, int* nearest) const {
    for (int i = 0; i < cloud_.points; ++i) nearest[cloud_.order[i]] = other.order[nearest_[i]];
  }

 private:
  const Leaves& cloud_;
  std::vector<std::int32_t> distances_;  ///< The keys of halved squares, without their indices.
  std::vector<std::int32_t> nearest_;
};

/// Squared distances for each leaf. A tile is within reach if its gap is within either leaf's.
struct Reach {
  std::vector<float> rows;
  std::vector<float> columns;

  [[nodiscard]] HWY_INLINE FloatVector of(int row, int first_column) const {
    return hn::Max(hn::Set(Floats{}, rows[row]), hn::LoadU(Floats{}, &columns[first_column]));
  }

  [[nodiscard]] Reach widened_to(float share, Reach other) const {
    const auto wider = [share](float own, float theirs) { return std::max(own, share * theirs); };
    std::transform(rows.begin(), rows.end(), other.rows.begin(), other.rows.begin(), wider);
    std::transform(columns.begin(), columns.end(), other.columns.begin(), other.columns.begin(),
                   wider);
    return other;
  }
};

/// Halved squares from some rows of one leaf, from `top` on, to some vectors of the other cloud.
struct TileSums {
  HWY_INLINE void for_each(auto update) {
    MORPHVQ_UNROLL for (int r = 0; r < rows_at_once; ++r) {
      MORPHVQ_UNROLL for (int v = 0; v < tile_vectors; ++v) update(sums[r][v], top + r, v);
    }
  }

  [[nodiscard]] HWY_INLINE FloatVector norms(int part, int row, int v) const {
    return hn::Add(hn::Set(Floats{}, rows[part * leaf_points + row]),
                   hn::Load(Floats{}, columns[v] + part * leaf_points));
  }

  HWY_INLINE void subtract_products(int first_dimension, int end) {
    const Floats d;
    for (int k = (2 + first_dimension) * leaf_points; k < (2 + end) * leaf_points;
         k += leaf_points) {
      for_each([&](FloatVector& sum, int row, int v) HWY_ATTR {
        sum = hn::NegMulAdd(hn::Set(d, rows[k + row]), hn::Load(d, columns[v] + k), sum);
      });
    }
  }

  [[nodiscard]] HWY_INLINE bool all_beyond(const float* row_limits,
                                           const FloatVector (&column_limits)[tile_vectors]) {
    const Floats d;
    FloatVector least[2] = {hn::Set(d, unlimited), hn::Set(d, unlimited)};
    for_each([&](FloatVector& sum, int row, int v) HWY_ATTR {
      const FloatVector limit = hn::Max(hn::Set(d, row_limits[row]), column_limits[v]);
      least[row % 2] = hn::Min(least[row % 2], hn::Sub(sum, limit));
    });
    return hn::AllTrue(d, hn::Gt(hn::Min(least[0], least[1]), hn::Zero(d)));
  }

  const float* rows;
  std::array<const float*, tile_vectors> columns;
  int top;
  FloatVector sums[rows_at_once][tile_vectors];
};

class Search {
 public:
  Search(const Leaves& rows, const Leaves& columns)
      : rows_(rows),
        columns_(columns),
        row_winners_(rows),
        column_winners_(columns),
        rounding_((rows.largest_half_norm + columns.largest_half_norm) *
                  static_cast<float>(rows.dimensions + 4) * std::numeric_limits<float>::epsilon()) {
  }

  /// Each leaf first meets those that lie closest, which bounds how far it has to look. In many
  /// dimensions the boxes say less, so a short look further comes next and tightens the bounds.
  void run(const NearestSearch& search) {
    const Reach nothing{std::vector<float>(rows_.count, -1),
                        std::vector<float>(columns_.lows[0].size(), -1)};
    Reach done = least_gaps();
    scan_between(nothing, done);
    if (rows_.leading() < rows_.dimensions) {
      constexpr float short_share = 0.02F;
      const Reach further = done.widened_to(short_share, bounds());
      scan_between(std::exchange(done, further), further);
    }
    scan_between(done, bounds());
    row_winners_.report(columns_, search.nearest_in_second);
    column_winners_.report(rows_, search.nearest_in_first);
  }

 private:
  [[nodiscard]] Reach bounds() const {
    return {row_winners_.reach(rounding_), column_winners_.reach(rounding_)};
  }

  /// Squared, from one leaf's box to a vector of the other cloud's.
  [[nodiscard]] HWY_INLINE FloatVector gaps(int row, int first_column) const {
    const Floats d;
    FloatVector sum = hn::Zero(d);
    MORPHVQ_UNROLL for (int k = 0; k < box_dimensions; ++k) {
      const FloatVector above =
          hn::Sub(hn::LoadU(d, &columns_.lows[k][first_column]), hn::Set(d, rows_.highs[k][row]));
      const FloatVector below =
          hn::Sub(hn::Set(d, rows_.lows[k][row]), hn::LoadU(d, &columns_.highs[k][first_column]));
      const FloatVector gap = hn::Max(hn::Max(above, below), hn::Zero(d));
      sum = hn::MulAdd(gap, gap, sum);
    }
    return sum;
  }

  [[nodiscard]] Reach least_gaps() const {
    const Floats d;
    Reach least{std::vector<float>(rows_.count), std::vector(columns_.lows[0].size(), unlimited)};
    for (int row = 0; row < rows_.count; ++row) {
      FloatVector of_row = hn::Set(d, unlimited);
      for (int column = 0; column < columns_.count; column += lanes) {
        const FloatVector gap = gaps(row, column);
        of_row = hn::Min(of_row, gap);
        hn::StoreU(hn::Min(hn::LoadU(d, &least.columns[column]), gap), d, &least.columns[column]);
      }
      least.rows[row] = hn::GetLane(hn::MinOfLanes(d, of_row));
    }
    return least;
  }

  /// The tiles that are within `wanted` but not within `done`.
  void scan_between(const Reach& done, const Reach& wanted) {
    const Ints di;
    std::vector<std::int32_t> chosen(columns_.lows[0].size());
    for (int row = 0; row < rows_.count; ++row) {
      int count = 0;
      for (int column = 0; column < columns_.count; column += lanes) {
        const FloatVector gap = gaps(row, column);
        const auto needed =
            hn::And(hn::Gt(gap, done.of(row, column)), hn::Le(gap, wanted.of(row, column)));
        const auto real = hn::FirstN(di, std::min(lanes, columns_.count - column));
        // Highway's Compress() for AVX2 copies a table of 1 KiB at each call.
        std::array<std::uint8_t, 8> bytes{};
        hn::StoreMaskBits(di, hn::And(hn::RebindMask(di, needed), real), bytes.data());
        for (unsigned bits = bytes[0] | bytes[1] << 8U; bits != 0; bits &= bits - 1) {
          chosen[count++] = column + std::countr_zero(bits);
        }
      }
      for (int start = 0; start < count; start += leaves_per_key) {
        scan_leaves(row, &chosen[start], std::min(leaves_per_key, count - start));
      }
    }
  }

  /// Lowers row_keys(row, column) by the tile of leaves[first] and any next, the last of `count`
  /// standing in for those beyond it, and offers each column its least key.
  HWY_INLINE void scan_tile(int row_leaf, const std::int32_t* leaves, int first, int count,
                            const float* row_limits, std::int32_t* row_keys) {
    const Ints di;
    const int leading = rows_.leading();
    std::array<const float*, tile_vectors> columns;
    int first_columns[tile_vectors];
    IntVector indices[tile_vectors];
    IntVector column_keys[tile_vectors];
    MORPHVQ_UNROLL for (int v = 0; v < tile_vectors; ++v) {
      const int place = std::min(first + v / leaf_vectors, count - 1);
      const int lane = v % leaf_vectors * lanes;
      columns[v] = columns_.leaf(leaves[place]) + lane;
      first_columns[v] = leaves[place] * leaf_points + lane;
      indices[v] = counting_from(place * leaf_points + lane);
      column_keys[v] = hn::Set(di, no_key);
    }
    for (int top = 0; top < leaf_points; top += rows_at_once) {
      TileSums tile{rows_.leaf(row_leaf), columns, top, {}};
      tile.for_each([&](FloatVector& sum, int row, int v)
                        HWY_ATTR { sum = tile.norms(0, row, v); });
      tile.subtract_products(0, leading);
      if (leading < rows_.dimensions) {
        FloatVector column_limits[tile_vectors];
        MORPHVQ_UNROLL for (int v = 0; v < tile_vectors; ++v) {
          column_limits[v] = column_winners_.limits(first_columns[v], 2 * rounding_);
        }
        if (tile.all_beyond(row_limits, column_limits)) continue;
        tile.for_each([&](FloatVector& sum, int row, int v)
                          HWY_ATTR { sum = hn::Add(sum, tile.norms(1, row, v)); });
        tile.subtract_products(leading, rows_.dimensions);
      }
      tile.for_each([&](FloatVector& sum, int row, int v) HWY_ATTR {
        column_keys[v] = hn::Min(column_keys[v], make_key(sum, hn::Set(di, row)));
        std::int32_t* keys = row_keys + (row * leaf_vectors + v % leaf_vectors) * lanes;
        const IntVector key = make_key(sum, indices[v]);
        hn::Store(hn::Min(hn::Load(di, keys), key), di, keys);
      });
    }
    MORPHVQ_UNROLL for (int v = 0; v < tile_vectors; ++v) {
      column_winners_.offer(first_columns[v], column_keys[v],
                            hn::OrAnd(hn::Set(di, row_leaf * leaf_points), column_keys[v],
                                      hn::Set(di, leaf_points - 1)));
    }
  }

  void scan_leaves(int row, const std::int32_t* columns, int count) {
    const Ints di;
    HWY_ALIGN float limits[leaf_points];
    for (int r = 0; r < leaf_points; r += lanes) {
      hn::Store(row_winners_.limits(row * leaf_points + r, 2 * rounding_), Floats{}, limits + r);
    }
    HWY_ALIGN std::int32_t row_keys[leaf_points * leaf_points];
    std::fill_n(row_keys, leaf_points * leaf_points, no_key);
    for (int i = 0; i < count; i += tile_leaves)
      scan_tile(row, columns, i, count, limits, row_keys);
    HWY_ALIGN std::int32_t least[leaf_points];
    HWY_ALIGN std::int32_t nearest[leaf_points];
    for (int r = 0; r < leaf_points; ++r) {
      IntVector keys = hn::Load(di, row_keys + r * leaf_points);
      MORPHVQ_UNROLL for (int v = 1; v < leaf_vectors; ++v) {
        keys = hn::Min(keys, hn::Load(di, row_keys + r * leaf_points + v * lanes));
      }
      least[r] = hn::GetLane(hn::MinOfLanes(di, keys));
      const unsigned index = least[r] & (key_span - 1);
      nearest[r] = columns[index / leaf_points] * leaf_points + index % leaf_points;
    }
    for (int r = 0; r < leaf_points; r += lanes) {
      row_winners_.offer(row * leaf_points + r, hn::Load(di, least + r), hn::Load(di, nearest + r));
    }
  }

  const Leaves& rows_;
  const Leaves& columns_;
  Winners row_winners_;
  Winners column_winners_;
  float rounding_;  ///< The most error of a halved square.
};

}  // namespace

void search_both_ways(const NearestSearch& search, const Leaves& first, const Leaves& second) {
  if (first.count > 0 && second.count > 0) Search(first, second).run(search);
}

}  // namespace morphvq::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace morphvq::kernels::cpu {

HWY_EXPORT(search_both_ways);

void nearest_neighbours(std::span<const NearestSearch> batch) {
  const DistinctClouds clouds(batch);
  const auto make_leaves = [&](std::size_t entry) {
    return Leaves(clouds.entries[entry].cloud, clouds.entries[entry].dimensions);
  };
  std::vector<int> uses(clouds.entries.size());
  for (const auto entry : clouds.of_side) ++uses[entry];
  // A cloud of one search alone is packed by that search, and is then still in cache.
  const auto is_ahead = [&](std::size_t entry) { return uses[entry] > 1 || batch.size() == 1; };
  std::vector<Leaves> ahead(uses.size());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < ahead.size(); ++i) {
    if (is_ahead(i)) ahead[i] = make_leaves(i);
  }
#pragma omp parallel
  {
    std::array<Leaves, 2> own;  // Freed after each search, their pages would go back to the system.
#pragma omp for schedule(dynamic)
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const auto leaves = [&](std::size_t side) -> const Leaves& {
        const std::size_t entry = clouds.of_side[2 * i + side];
        return is_ahead(entry) ? ahead[entry] : own[side] = make_leaves(entry);
      };
      HWY_DYNAMIC_DISPATCH(search_both_ways)(batch[i], leaves(0), leaves(1));
    }
  }
}

}  // namespace morphvq::kernels::cpu
#endif
