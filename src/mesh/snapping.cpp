#include "morphvq/mesh/snapping.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/geometry.hpp"

namespace morphvq {
namespace {

/// Lists each point in every cell that comes within reach() of it.
class PointGrid {
 public:
  explicit PointGrid(const Points& points)
      : origin_(points.colwise().minCoeff()),
        cell_(std::max((points.colwise().maxCoeff() - origin_).maxCoeff() / side,
                       std::numeric_limits<double>::min())),
        first_(static_cast<std::size_t>(side) * side * side, -1) {
    for (int point = 0; point < points.rows(); ++point) {
      const Point margin = Point::Constant(reach());
      for_each_cell(points.row(point) - margin, points.row(point) + margin, [&](int cell) {
        entries_.push_back({point, first_[cell]});
        first_[cell] = static_cast<int>(entries_.size()) - 1;
      });
    }
  }

  [[nodiscard]] double reach() const { return cell_ / 3; }

  /// Visits every point within reach of the box, some repeatedly, and a few others.
  void for_each_near(const Point& low, const Point& high, auto visit) const {
    for_each_cell(low, high, [&](int cell) {
      for (int entry = first_[cell]; entry >= 0; entry = entries_[entry].next) {
        visit(entries_[entry].point);
      }
    });
  }

 private:
  static constexpr int side = 40;
  struct Entry {
    int point;
    int next;
  };

  [[nodiscard]] Eigen::RowVector3i cell_of(const Point& point) const {
    return ((point - origin_) * (1 / cell_)).cwiseMax(0).cwiseMin(side - 1).cast<int>();
  }

  void for_each_cell(const Point& low, const Point& high, auto visit) const {
    const Eigen::RowVector3i from = cell_of(low);
    const Eigen::RowVector3i to = cell_of(high);
    for (int x = from.x(); x <= to.x(); ++x) {
      for (int y = from.y(); y <= to.y(); ++y) {
        for (int z = from.z(); z <= to.z(); ++z) visit((x * side + y) * side + z);
      }
    }
  }

  Point origin_;
  double cell_;
  Indices first_;
  std::vector<Entry> entries_;
};

}  // namespace

Points snap_to_surface(const TriangleMesh& mesh, const Points& points) {
  const PointGrid grid(points);
  const double squared_reach = grid.reach() * grid.reach();
  Points snapped(points.rows(), 3);
  VectorD squared_gaps = VectorD::Constant(points.rows(), squared_reach);
  for (int face = 0; face < mesh.faces.rows(); ++face) {
    const auto corner = [&](int k) { return mesh.vertices.row(mesh.faces(face, k)); };
    const Point low = corner(0).cwiseMin(corner(1)).cwiseMin(corner(2));
    const Point high = corner(0).cwiseMax(corner(1)).cwiseMax(corner(2));
    grid.for_each_near(low, high, [&](int i) {
      const Point point = points.row(i);
      if ((point.cwiseMax(low).cwiseMin(high) - point).squaredNorm() >= squared_gaps[i]) return;
      const Point foot = position(mesh, closest_on_face(mesh, face, point));
      if ((foot - point).squaredNorm() >= squared_gaps[i]) return;
      squared_gaps[i] = (foot - point).squaredNorm();
      snapped.row(i) = foot;
    });
  }
  std::optional<SurfaceLocator> locator;
  for (Index i = 0; i < points.rows(); ++i) {
    if (squared_gaps[i] < squared_reach) continue;
    if (!locator) locator.emplace(mesh);
    snapped.row(i) = position(mesh, locator->closest(points.row(i)));
  }
  return snapped;
}

}  // namespace morphvq
