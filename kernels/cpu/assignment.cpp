// Costs are three multiply-adds, so they are computed where needed and never stored.
#include "kernels/cpu/assignment.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/assignment.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace morphvq::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr float unreached = std::numeric_limits<float>::infinity();

/// Rows are the first set's points and columns the second's. Up to a constant for each row, the
/// reduced cost of a pair is offset[column] − row·column.
class PathSearch {
 public:
  explicit PathSearch(const Assignment& problem)
      : problem_(problem),
        padded_(round_up(problem.count, lanes)),
        floats_(hwy::AllocateAligned<float>(5 * padded_)),
        x_(floats_.get()),
        y_(x_ + padded_),
        z_(y_ + padded_),
        offset_(z_ + padded_),
        distance_(offset_ + padded_),
        reached_from_(hwy::AllocateAligned<int>(padded_)),
        row_of_(problem.count, -1) {
    std::fill_n(x_, 3 * padded_, 0.0F);
    std::fill_n(offset_, padded_, unreached);
    for (std::ptrdiff_t j = 0; j < problem.count; ++j) {
      x_[j] = problem.second[3 * j];
      y_[j] = problem.second[3 * j + 1];
      z_[j] = problem.second[3 * j + 2];
      offset_[j] = half_norm(j) - problem.prices[j];
    }
    settled_.reserve(problem.count);
  }

  void solve() {
    std::vector<int> unmatched;
    for (int row = 0; row < problem_.count; ++row) {
      std::fill_n(distance_, padded_, unreached);
      const int column = relax(row, 0);
      if (row_of_[column] < 0) {
        row_of_[column] = row;
        problem_.match[row] = column;
      } else {
        unmatched.push_back(row);
      }
    }
    for (const int row : unmatched) augment(row);
    for (int j = 0; j < problem_.count; ++j) problem_.prices[j] = half_norm(j) - offset_[j];
  }

 private:
  struct Settled {
    int column;
    float offset;
    float distance;
  };

  [[nodiscard]] float half_norm(std::ptrdiff_t j) const {
    return (x_[j] * x_[j] + y_[j] * y_[j] + z_[j] * z_[j]) / 2;
  }

  /// Offers every column the path through `row`, and returns the nearest unsettled column.
  HWY_INLINE int relax(std::ptrdiff_t row, float start) {
    const Floats d;
    const Ints di;
    const float* point = problem_.first + 3 * row;
    const FloatVector x = hn::Set(d, point[0]);
    const FloatVector y = hn::Set(d, point[1]);
    const FloatVector z = hn::Set(d, point[2]);
    const IntVector rows = hn::Set(di, static_cast<int>(row));
    const float* HWY_RESTRICT columns = x_;
    float* HWY_RESTRICT distance = distance_;
    int* HWY_RESTRICT reached_from = reached_from_.get();
    const std::ptrdiff_t padded = padded_;
    FloatVector least = hn::Set(d, unreached);
    IntVector least_at = hn::Zero(di);
    for (std::ptrdiff_t j = 0; j < padded; j += lanes) {
      FloatVector path = hn::Add(hn::Load(d, columns + 3 * padded + j), hn::Set(d, start));
      path = hn::NegMulAdd(x, hn::Load(d, columns + j), path);
      path = hn::NegMulAdd(y, hn::Load(d, columns + padded + j), path);
      path = hn::NegMulAdd(z, hn::Load(d, columns + 2 * padded + j), path);
      const FloatVector before = hn::Load(d, distance + j);
      const auto shorter = hn::RebindMask(di, hn::Lt(path, before));
      hn::Store(hn::IfThenElse(shorter, rows, hn::Load(di, reached_from + j)), di,
                reached_from + j);
      path = hn::Min(path, before);
      hn::Store(path, d, distance + j);
      least_at = hn::IfThenElse(hn::RebindMask(di, hn::Lt(path, least)),
                                hn::Set(di, static_cast<int>(j)), least_at);
      least = hn::Min(least, path);
    }
    const auto lane = hn::FindFirstTrue(d, hn::Eq(least, hn::MinOfLanes(d, least)));
    HWY_ALIGN int starts[lanes];
    hn::Store(least_at, di, starts);
    return starts[lane] + static_cast<int>(lane);
  }

  /// Dijkstra's search from an unmatched row to the nearest free column, then the swap along it.
  void augment(int free_row) {
    std::fill_n(distance_, padded_, unreached);
    settled_.clear();
    int column = relax(free_row, 0);
    while (row_of_[column] >= 0) {
      const std::ptrdiff_t row = row_of_[column];
      const float* point = problem_.first + 3 * row;
      const float cost =
          offset_[column] - point[0] * x_[column] - point[1] * y_[column] - point[2] * z_[column];
      const float start = distance_[column] - cost;
      // Infinities keep a settled column out of the search without a mask.
      settled_.push_back({column, std::exchange(offset_[column], unreached),
                          std::exchange(distance_[column], unreached)});
      column = relax(row, start);
    }
    for (const Settled& passed : settled_) {
      offset_[passed.column] = passed.offset + (distance_[column] - passed.distance);
    }
    for (int row = -1; row != free_row; std::swap(column, problem_.match[row])) {
      row = reached_from_[column];
      row_of_[column] = row;
    }
  }

  const Assignment& problem_;
  std::ptrdiff_t padded_;
  hwy::AlignedFreeUniquePtr<float[]> floats_;
  float* x_;
  float* y_;
  float* z_;
  float* offset_;
  float* distance_;
  hwy::AlignedFreeUniquePtr<int[]> reached_from_;
  std::vector<int> row_of_;
  std::vector<Settled> settled_;
};

}  // namespace

void solve_assignment(const Assignment& problem) { PathSearch(problem).solve(); }

}  // namespace morphvq::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace morphvq::kernels::cpu {

HWY_EXPORT(solve_assignment);

void assign(const Assignment& problem) { HWY_DYNAMIC_DISPATCH(solve_assignment)(problem); }

}  // namespace morphvq::kernels::cpu
#endif
