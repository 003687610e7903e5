#include "morphvq/mesh/sampling.hpp"

#include <Eigen/Geometry>
#include <cmath>
#include <limits>
#include <numeric>

#include "median_split.hpp"

namespace morphvq {
namespace {

/// A point with its squared distance to the nearest sample; −1 once it is a sample itself.
struct Gap {
  double squared = std::numeric_limits<double>::infinity();
  int row = 0;

  [[nodiscard]] bool wider_than(const Gap& other) const {
    return squared > other.squared || (squared == other.squared && row < other.row);
  }
};

/// Nearby points. A new sample farther from the box than the widest gap changes none of them.
struct Cell {
  Eigen::AlignedBox3d box;
  Gap widest;
  std::vector<Gap> gaps;
};

void divide_into_cells(const Points& points, std::span<int> rows, std::size_t capacity,
                       std::vector<Cell>& cells) {
  if (rows.size() > capacity) {
    split_at_median(points, rows);
    divide_into_cells(points, rows.first(rows.size() / 2), capacity, cells);
    divide_into_cells(points, rows.subspan(rows.size() / 2), capacity, cells);
    return;
  }
  Cell& cell = cells.emplace_back();
  for (const int row : rows) {
    cell.box.extend(points.row(row).transpose());
    cell.gaps.push_back({.row = row});
  }
}

void narrow_gaps(Cell& cell, const Points& points, int sample) {
  const Point centre = points.row(sample);
  Gap widest{-1, 0};
  for (Gap& gap : cell.gaps) {
    const double squared = gap.row == sample ? -1 : (points.row(gap.row) - centre).squaredNorm();
    gap.squared = std::min(gap.squared, squared);
    if (gap.wider_than(widest)) widest = gap;
  }
  cell.widest = widest;
}

}  // namespace

Indices farthest_points(const Points& points, int count) {
  if (points.rows() == 0) return {};
  int start = 0;
  (points.rowwise() - points.colwise().mean().eval()).rowwise().squaredNorm().maxCoeff(&start);
  return farthest_points(points, count, start);
}

Indices farthest_points(const Points& points, int count, int start) {
  Indices samples(std::min<Index>(count, points.rows()));
  Indices rows(points.rows());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Cell> cells;
  // A sample costs a look at every cell and a pass through a few: √n points a cell balances them.
  divide_into_cells(points, rows, static_cast<std::size_t>(2 * std::sqrt(rows.size())), cells);

  Gap next{.row = start};
  for (int& sample : samples) {
    sample = next.row;
    const Eigen::Array3d centre = points.row(sample);
    next = {-1, 0};
    for (Cell& cell : cells) {
      const Eigen::Array3d inside = centre.max(cell.box.min().array()).min(cell.box.max().array());
      if ((inside - centre).square().sum() <= cell.widest.squared)
        narrow_gaps(cell, points, sample);
      if (cell.widest.wider_than(next)) next = cell.widest;
    }
  }
  return samples;
}

}  // namespace morphvq
