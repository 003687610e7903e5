#pragma once
#include <optional>
#include <string>
#include <vector>

#include "morphvq/mesh/closest_point.hpp"

namespace morphvq {

/// Points belong where their median gap is this many times smaller than elsewhere.
inline constexpr double far_better = 3;

/// A quick test that all points which lie on the mesh pass.
[[nodiscard]] bool lie_near_box(const TriangleMesh& mesh, const Points& points);

/// How far points lie from a mesh, and which mistake would explain it.
class GapGauge {
 public:
  explicit GapGauge(TriangleMesh mesh);

  /// Whether the points lie on the mesh, and not far better once they are turned from RAS: a bone
  /// near the z axis can lie close to its own half turn.
  [[nodiscard]] bool accepts(const Points& points) const;

  /// In units of √area.
  [[nodiscard]] double median_gap(const Points& points) const;
  /// The median gap, if the points lie on the mesh.
  [[nodiscard]] std::optional<double> fit(const Points& points) const;

  /// "some landmarks lie off its surface (tip by 2.1 file units)"
  [[nodiscard]] std::string describe(const Points& points,
                                     const std::vector<std::string>& labels) const;
  /// Sentences on the change of axes or scale that puts all the points on the mesh, or else those
  /// that lie off it; or else general advice.
  [[nodiscard]] std::string likely_cause(const Points& points) const;

 private:
  struct Mistake;

  [[nodiscard]] double gap(const Point& point) const;
  [[nodiscard]] Indices rows_off(const Points& points) const;
  [[nodiscard]] static std::vector<Mistake> usual_mistakes();
  [[nodiscard]] std::vector<Mistake> other_scales(const Points& points) const;
  [[nodiscard]] std::optional<std::string> best_cause(const Points& points,
                                                      const std::vector<Mistake>& mistakes) const;

  TriangleMesh mesh_;
  SurfaceLocator locator_;
  double root_area_;
};

}  // namespace morphvq
