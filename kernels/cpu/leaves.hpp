#pragma once
#include <hwy/aligned_allocator.h>

#include <array>
#include <cstddef>
#include <vector>

#include "kernels/map_kernels.hpp"

namespace morphvq::kernels::cpu {

inline constexpr int leaf_points = 16;
/// Points are grouped by this many of their first coordinates.
inline constexpr int box_dimensions = 4;

/// A cloud, reordered into leaves of neighbouring points. Equal points keep their order, and copies
/// of the last one fill the last leaf.
struct Leaves {
  Leaves() = default;
  Leaves(const Cloud& cloud, int cloud_dimensions);

  /// (2 + dimensions, leaf_points): half the squared norms of the leading coordinates and of the
  /// others, then the coordinates.
  [[nodiscard]] const float* leaf(std::size_t index) const {
    return values.get() + index * (2 + dimensions) * leaf_points;
  }
  /// The dimensions after which a search looks whether the others are worth adding.
  [[nodiscard]] int leading() const { return dimensions > 24 ? dimensions / 3 : dimensions; }

  int points = 0;
  int dimensions = 0;
  int count = 0;
  float largest_half_norm = 0;
  std::vector<int> order;  ///< (count, leaf_points): the cloud's index of each point.
  hwy::AlignedFreeUniquePtr<float[]> values;
  /// The leaves' bounding boxes. Boxes at infinity follow, to a multiple of leaf_points.
  std::array<std::vector<float>, box_dimensions> lows;
  std::array<std::vector<float>, box_dimensions> highs;
};

}  // namespace morphvq::kernels::cpu
