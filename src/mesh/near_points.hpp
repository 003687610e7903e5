#pragma once
#include <numeric>
#include <utility>

#include "median_split.hpp"

namespace morphvq {

/// A k-d tree, held as an order of the rows.
class NearPoints {
 public:
  explicit NearPoints(Points points)
      : points_(std::move(points)), rows_(points_.rows()), cuts_(points_.rows()) {
    std::iota(rows_.begin(), rows_.end(), 0);
    divide(0, static_cast<int>(rows_.size()));
  }

  /// Calls visit(row, distance) for each point within `radius` of the point in row `centre`.
  void for_each_near(int centre, double radius, const auto& visit) const {
    search(0, static_cast<int>(rows_.size()), points_.row(centre), radius, visit);
  }

 private:
  static constexpr int points_per_leaf = 8;
  struct Cut {
    Index axis = 0;
    double level = 0;
  };

  void divide(int first, int last) {
    if (last - first <= points_per_leaf) return;
    const int middle = first + (last - first) / 2;
    const Index axis = split_at_median(points_, std::span(rows_).subspan(first, last - first));
    cuts_[middle] = {axis, points_(rows_[middle], axis)};
    divide(first, middle);
    divide(middle, last);
  }

  void search(int first, int last, const Point& centre, double radius, const auto& visit) const {
    if (last - first <= points_per_leaf) {
      for (int slot = first; slot < last; ++slot) {
        const double distance = (points_.row(rows_[slot]) - centre).norm();
        if (distance <= radius) visit(rows_[slot], distance);
      }
      return;
    }
    const int middle = first + (last - first) / 2;
    const double beyond = centre[cuts_[middle].axis] - cuts_[middle].level;
    if (beyond <= radius) search(first, middle, centre, radius, visit);
    if (beyond >= -radius) search(middle, last, centre, radius, visit);
  }

  Points points_;
  Indices rows_;
  std::vector<Cut> cuts_;  ///< At the middle slot of each range that was divided.
};

}  // namespace morphvq
