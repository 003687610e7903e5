#include "kernels/cpu/leaves.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>

namespace morphvq::kernels::cpu {
namespace {

using Place = std::array<float, box_dimensions>;
constexpr int floats_per_line = 16;
constexpr float far_away = std::numeric_limits<float>::infinity();

int leaves_for(std::size_t points) {
  return static_cast<int>((points + leaf_points - 1) / leaf_points);
}

struct Box {
  Box(std::span<const int> points, const std::vector<Place>& places) {
    low.fill(far_away);
    high.fill(-far_away);
    for (const int point : points) {
#pragma omp simd
      for (int k = 0; k < box_dimensions; ++k) {
        const float x = places[point][k];
        low[k] = x < low[k] ? x : low[k];
        high[k] = x > high[k] ? x : high[k];
      }
    }
  }

  Place low;
  Place high;
};

/// Cuts a cloud across its widest axis again and again, like a k-d tree. Only speed depends on how
/// well it cuts, so one counting sort stands in for exact medians.
class Cutter {
 public:
  explicit Cutter(const std::vector<Place>& places)
      : places_(places), buckets_(places.size()), sorted_(places.size()) {}

  void cut(std::span<int> points) {
    const int leaves = leaves_for(points.size());
    if (leaves <= 1) return;
    const Box box(points, places_);
    int axis = 0;
    const auto width = [&](int k) { return box.high[k] - box.low[k]; };
    for (int k = 1; k < box_dimensions; ++k) axis = width(k) > width(axis) ? k : axis;
    sort_roughly(points, axis, box.low[axis], width(axis));
    const int parts = leaves >= 8 ? 4 : 2;  // Only the last cuts need keep the leaves square.
    std::size_t start = 0;
    for (int part = 1; part <= parts; ++part) {
      const auto end = std::min<std::size_t>(leaves * part / parts * leaf_points, points.size());
      cut(points.subspan(start, end - start));
      start = end;
    }
  }

 private:
  void sort_roughly(std::span<int> points, int axis, float low, float width) {
    constexpr int most_buckets = 256;
    const int count = std::min(static_cast<int>(points.size()), most_buckets);
    const auto last = static_cast<float>(count - 1);
    const float scale = last / width;
    std::array<int, most_buckets> starts;
    std::fill_n(starts.begin(), count, 0);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const float along = scale * (places_[points[i]][axis] - low);
      buckets_[i] = static_cast<int>(along < last ? along : last);  // Also if it is not a number.
      ++starts[buckets_[i]];
    }
    std::exclusive_scan(starts.begin(), starts.begin() + count, starts.begin(), 0);
    for (std::size_t i = 0; i < points.size(); ++i) sorted_[starts[buckets_[i]]++] = points[i];
    std::copy_n(sorted_.begin(), points.size(), points.begin());
  }

  const std::vector<Place>& places_;
  std::vector<int> buckets_;
  std::vector<int> sorted_;
};

void pack_leaf(const Cloud& cloud, std::size_t dimensions, std::size_t leading,
               std::span<const int> points, float* to) {
  float* coordinates = to + 2 * leaf_points;
  for (int i = 0; i < leaf_points; ++i) {
    const float* point = cloud.points + points[i] * dimensions;
    for (std::size_t k = 0; k < dimensions; ++k) coordinates[k * leaf_points + i] = point[k];
  }
  const auto halve_norms = [&](std::size_t first, std::size_t end, float* halves) {
    std::array<float, leaf_points> norms{};
    for (std::size_t k = first; k < end; ++k) {
      const float* row = coordinates + k * leaf_points;
#pragma omp simd
      for (int i = 0; i < leaf_points; ++i) norms[i] += row[i] * row[i];
    }
    for (int i = 0; i < leaf_points; ++i) halves[i] = norms[i] / 2;
  };
  halve_norms(0, leading, to);
  halve_norms(leading, dimensions, to + leaf_points);
}

}  // namespace

Leaves::Leaves(const Cloud& cloud, int cloud_dimensions)
    : points(cloud.count), dimensions(cloud_dimensions), count(leaves_for(points)), order(points) {
  if (points == 0) return;
  std::vector<Place> places(points);
  for (std::size_t i = 0; i < places.size(); ++i) {
    // Packing takes the points in another order, which the processor cannot foresee.
    for (int k = floats_per_line; k < dimensions; k += floats_per_line) {
      __builtin_prefetch(cloud.points + i * dimensions + k);
    }
    for (int k = 0; k < box_dimensions; ++k) {
      places[i][k] = k < dimensions ? cloud.points[i * dimensions + k] : 0;
    }
  }
  std::iota(order.begin(), order.end(), 0);
  Cutter(places).cut(order);
  order.resize(count * leaf_points, order.back());

  const std::size_t leaf_floats = (2 + dimensions) * leaf_points;
  values = hwy::AllocateAligned<float>(count * leaf_floats);
  lows.fill(std::vector(leaves_for(count) * leaf_points, far_away));
  highs = lows;
  for (int index = 0; index < count; ++index) {
    const auto members = std::span(order).subspan(index * leaf_points, leaf_points);
    float* packed = values.get() + index * leaf_floats;
    pack_leaf(cloud, dimensions, leading(), members, packed);
    for (int i = 0; i < leaf_points; ++i)
      largest_half_norm = std::max(largest_half_norm, packed[i] + packed[leaf_points + i]);
    const Box box(members, places);
    for (int k = 0; k < box_dimensions; ++k) {
      lows[k][index] = box.low[k];
      highs[k][index] = box.high[k];
    }
  }
}

}  // namespace morphvq::kernels::cpu
