#pragma once
#include <array>
#include <map>
#include <utility>
#include <vector>

#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// The faces that close one hole. Its first points are those of the rim, in order, and never move.
class Patch {
 public:
  explicit Patch(std::vector<Point> rim);

  /// A triangle, or else a fan round a new point in the middle.
  void add_polygon(const Indices& corners);
  /// Halves the longest inner edges, to about those of the rim or an eighth of the patch's width.
  void refine();
  /// Raises the inner points so that the patch leaves the rim at right angles to its normals. A
  /// hole in a sphere gets nearly its cap back, and the end of a tube stays flat.
  void bulge(const std::vector<Point>& rim_normals);

  [[nodiscard]] const Point& point(int index) const { return points_[index]; }
  [[nodiscard]] int point_count() const { return static_cast<int>(points_.size()); }
  [[nodiscard]] std::vector<std::array<int, 3>> faces() const;
  [[nodiscard]] double area() const;

 private:
  void add_face(int a, int b, int c);
  [[nodiscard]] Point area_vector_of(const std::array<int, 3>& face) const;
  [[nodiscard]] double rim_edge_length(int first) const;
  [[nodiscard]] double rise(const Point& point, const Point& up,
                            const std::vector<Point>& rim_normals) const;

  int rim_size_;
  std::vector<Point> points_;
  std::map<std::pair<int, int>, int> apexes_;  ///< The third corner of each directed edge's face.
};

}  // namespace morphvq
