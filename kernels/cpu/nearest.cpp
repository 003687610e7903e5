// A tile is a leaf of each cloud, and its distances live in registers only. An index takes the
// place of a distance's lowest bits, so that one integer minimum a direction keeps both. Tiles
// whose boxes lie too far apart to hold anyone's nearest point are skipped: on surfaces, most of
// them.
#include "kernels/cpu/nearest.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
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
constexpr int rows_at_once = wide_registers ? leaf_points : std::max(8 / leaf_vectors, 1);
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

  /// For each leaf, the squared distance beyond which no point can win or tie.
  [[nodiscard]] std::vector<float> reach(float rounding) const {
    std::vector<float> reach(cloud_.lows[0].size(), 0);
    for (int leaf = 0; leaf < cloud_.count; ++leaf) {
      std::int32_t worst = 0;
      for (int i = 0; i < leaf_points; ++i) {
        worst = std::max(worst, distances_[leaf * leaf_points + i] | (key_span - 1));
      }
      worst = std::min(worst, std::bit_cast<std::int32_t>(unlimited));
      reach[leaf] = 2 * (std::bit_cast<float>(worst) + rounding);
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
};

/// Lowers row_keys(row, column) by one tile, whose columns get indices from `first_index`, and
/// finds each column's least key.
HWY_INLINE void scan_tile(const float* rows, const float* columns, int dimensions, int first_index,
                          std::int32_t* row_keys, IntVector (&column_keys)[leaf_vectors]) {
  const Floats d;
  const Ints di;
  for (IntVector& keys : column_keys) keys = hn::Set(di, no_key);
  for (int top = 0; top < leaf_points; top += rows_at_once) {
    FloatVector sums[rows_at_once][leaf_vectors];
    const auto for_each_sum = [&](auto update) HWY_ATTR {
      MORPHVQ_UNROLL for (int r = 0; r < rows_at_once; ++r) {
        MORPHVQ_UNROLL for (int v = 0; v < leaf_vectors; ++v) update(sums[r][v], top + r, v);
      }
    };
    for_each_sum([&](FloatVector& sum, int row, int v) HWY_ATTR {
      sum = hn::Add(hn::Set(d, rows[row]), hn::Load(d, columns + v * lanes));
    });
    for (int k = leaf_points; k <= dimensions * leaf_points; k += leaf_points) {
      for_each_sum([&](FloatVector& sum, int row, int v) HWY_ATTR {
        sum = hn::NegMulAdd(hn::Set(d, rows[k + row]), hn::Load(d, columns + k + v * lanes), sum);
      });
    }
    for_each_sum([&](FloatVector& sum, int row, int v) HWY_ATTR {
      column_keys[v] = hn::Min(column_keys[v], make_key(sum, hn::Set(di, row)));
      std::int32_t* keys = row_keys + (row * leaf_vectors + v) * lanes;
      const IntVector key = make_key(sum, counting_from(first_index + v * lanes));
      hn::Store(hn::Min(hn::Load(di, keys), key), di, keys);
    });
  }
}

class Search {
 public:
  Search(const Leaves& rows, const Leaves& columns)
      : rows_(rows), columns_(columns), row_winners_(rows), column_winners_(columns) {}

  /// Each leaf first meets those that lie closest, which bounds how far it has to look.
  void run(const NearestSearch& search) {
    const Reach nothing{std::vector<float>(rows_.count, -1),
                        std::vector<float>(columns_.lows[0].size(), -1)};
    const Reach closest = least_gaps();
    scan_between(nothing, closest);
    const float rounding = (rows_.largest_half_norm + columns_.largest_half_norm) *
                           (search.dimensions + 2) * std::numeric_limits<float>::epsilon();
    scan_between(closest, {row_winners_.reach(rounding), column_winners_.reach(rounding)});
    row_winners_.report(columns_, search.nearest_in_second);
    column_winners_.report(rows_, search.nearest_in_first);
  }

 private:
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
        const auto mask = hn::And(hn::RebindMask(di, needed), real);
        hn::StoreU(hn::Compress(counting_from(column), mask), di, &chosen[count]);
        count += static_cast<int>(hn::CountTrue(di, mask));
      }
      for (int start = 0; start < count; start += leaves_per_key) {
        scan_leaves(row, &chosen[start], std::min(leaves_per_key, count - start));
      }
    }
  }

  void scan_leaves(int row, const std::int32_t* columns, int count) {
    const Ints di;
    HWY_ALIGN std::int32_t row_keys[leaf_points * leaf_points];
    std::fill_n(row_keys, leaf_points * leaf_points, no_key);
    for (int i = 0; i < count; ++i) {
      IntVector keys[leaf_vectors];
      scan_tile(rows_.leaf(row), columns_.leaf(columns[i]), rows_.dimensions, i * leaf_points,
                row_keys, keys);
      MORPHVQ_UNROLL for (int v = 0; v < leaf_vectors; ++v) {
        column_winners_.offer(
            columns[i] * leaf_points + v * lanes, keys[v],
            hn::OrAnd(hn::Set(di, row * leaf_points), keys[v], hn::Set(di, leaf_points - 1)));
      }
    }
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
  std::vector<Leaves> leaves(clouds.entries.size());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    leaves[i] = Leaves(clouds.entries[i].cloud, clouds.entries[i].dimensions);
  }
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < batch.size(); ++i) {
    HWY_DYNAMIC_DISPATCH(search_both_ways)
    (batch[i], leaves[clouds.of_side[2 * i]], leaves[clouds.of_side[2 * i + 1]]);
  }
}

}  // namespace morphvq::kernels::cpu
#endif
