#include "landmark_gaps.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "morphvq/base/median.hpp"
#include "morphvq/mesh/geometry.hpp"

namespace morphvq {
namespace {

// In units of √area. Published landmarks reach 0.035 for one point, and 0.014 in the median.
constexpr double most_point_gap = 0.05;
constexpr double most_median_gap = 0.02;

Eigen::Matrix3d axis_signs(double x, double y, double z) { return Point(x, y, z).asDiagonal(); }

constexpr std::string_view ras_advice =
    "they are in RAS and the mesh in LPS, or the reverse. Negate x and y, or correct the "
    "coordinate system that the file names. A mesh tagged SPACE=RAS counts as turned to LPS, so "
    "points taken from its raw coordinates need this too.";

std::string scale_advice(double factor, bool is_turned) {
  return fmt::format("{} by {:.4g}{}: they are in other units. Give them in those of the mesh.",
                     factor > 1 ? "multiplied" : "divided", std::max(factor, 1 / factor),
                     is_turned ? " and turned between RAS and LPS" : "");
}

}  // namespace

bool lie_near_box(const TriangleMesh& mesh, const Points& points) {
  const double margin = most_point_gap * std::sqrt(surface_area(mesh));
  const Point below = mesh.vertices.colwise().minCoeff() - points.colwise().minCoeff();
  const Point above = points.colwise().maxCoeff() - mesh.vertices.colwise().maxCoeff();
  return below.cwiseMax(above).maxCoeff() <= margin;
}

/// Points times `correction` are what was meant.
struct GapGauge::Mistake {
  Eigen::Matrix3d correction;
  std::string advice;
};

GapGauge::GapGauge(TriangleMesh mesh)
    : mesh_(std::move(mesh)), locator_(mesh_), root_area_(std::sqrt(surface_area(mesh_))) {}

double GapGauge::gap(const Point& point) const {
  return (position(mesh_, locator_.closest(point)) - point).norm() / root_area_;
}

double GapGauge::median_gap(const Points& points) const {
  std::vector<double> gaps;
  for (const auto point : points.rowwise()) gaps.push_back(gap(point));
  return median(std::move(gaps));
}

std::optional<double> GapGauge::fit(const Points& points) const {
  std::vector<double> gaps;
  for (const auto point : points.rowwise()) {
    gaps.push_back(gap(point));
    if (gaps.back() > most_point_gap) return std::nullopt;
  }
  const double middle = median(std::move(gaps));
  return middle <= most_median_gap ? std::optional(middle) : std::nullopt;
}

bool GapGauge::accepts(const Points& points) const {
  constexpr double rounding = 1e-3;
  const std::optional<double> given = fit(points);
  if (!given || *given < rounding || points.rows() < 4) return given.has_value();
  return fit(points * axis_signs(-1, -1, 1)).value_or(*given) > *given / far_better;
}

Indices GapGauge::rows_off(const Points& points) const {
  Indices rows;
  for (int i = 0; i < points.rows(); ++i) {
    if (gap(points.row(i)) > most_point_gap) rows.push_back(i);
  }
  return rows;
}

std::string GapGauge::describe(const Points& points, const std::vector<std::string>& labels) const {
  constexpr std::size_t most_named = 8;
  const Indices rows = rows_off(points);
  if (rows.empty() || rows.size() > std::min(most_named, (labels.size() + 1) / 2)) {
    return fmt::format("its landmarks lie {:.3g} file units off its surface, in the median",
                       median_gap(points) * root_area_);
  }
  std::vector<std::string> named;
  for (const int row : rows) {
    named.push_back(fmt::format("{} by {:.3g}", labels[row], gap(points.row(row)) * root_area_));
  }
  return fmt::format("some landmarks lie off its surface ({} file units)", fmt::join(named, ", "));
}

std::vector<GapGauge::Mistake> GapGauge::usual_mistakes() {
  std::vector<Mistake> mistakes{{axis_signs(-1, -1, 1), fmt::format("turned: {}", ras_advice)}};
  for (int axis = 0; axis < 3; ++axis) {
    Eigen::Matrix3d mirror = Eigen::Matrix3d::Identity();
    mirror(axis, axis) = -1;
    mistakes.push_back(
        {mirror,
         fmt::format("mirrored: they were placed on a mirrored copy. Negate {}.", "xyz"[axis])});
  }
  const Eigen::Matrix3d tilt{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}};
  const std::string_view tilted = "tilted: one program had y up, and the other z. Give them as";
  mistakes.push_back({tilt, fmt::format("{} x, z, -y.", tilted)});
  mistakes.push_back({tilt.transpose(), fmt::format("{} x, -z, y.", tilted)});
  for (const double unit : {2.54, 10.0, 25.4, 100.0, 1e3, 1e4, 1e6}) {
    for (const double factor : {unit, 1 / unit}) {
      mistakes.push_back({factor * axis_signs(1, 1, 1), scale_advice(factor, false)});
      mistakes.push_back({factor * axis_signs(-1, -1, 1), scale_advice(factor, true)});
    }
  }
  return mistakes;
}

/// Such as a voxel's size: around the ratio of the distances from the origin.
std::vector<GapGauge::Mistake> GapGauge::other_scales(const Points& points) const {
  constexpr int steps = 400;
  const double ratio = mesh_.vertices.rowwise().norm().mean() / points.rowwise().norm().mean();
  std::vector<Mistake> mistakes;
  for (int step = -steps; step <= steps && std::isfinite(ratio); ++step) {
    const double factor = ratio * std::exp2(static_cast<double>(step) / steps);
    mistakes.push_back({factor * axis_signs(1, 1, 1), scale_advice(factor, false)});
    mistakes.push_back({factor * axis_signs(-1, -1, 1), scale_advice(factor, true)});
  }
  return mistakes;
}

std::optional<std::string> GapGauge::best_cause(const Points& points,
                                                const std::vector<Mistake>& mistakes) const {
  double best = median_gap(points) / far_better;
  std::optional<std::string> advice;
  for (const Mistake& mistake : mistakes) {
    const Points corrected = points * mistake.correction;
    // Any points that are shrunk into the origin fit a mesh that passes near it.
    if (corrected.rowwise().norm().maxCoeff() < 2 * most_point_gap * root_area_) continue;
    if (const std::optional<double> middle = fit(corrected); middle && *middle < best) {
      best = *middle;
      advice = "They fit once " + mistake.advice;
    }
  }
  return advice;
}

std::string GapGauge::likely_cause(const Points& points) const {
  std::optional<std::string> cause = best_cause(points, usual_mistakes());
  // A few points fit at some scale by chance.
  if (!cause && points.rows() >= 4) cause = best_cause(points, other_scales(points));
  if (cause) return *cause;

  const Points off = points(rows_off(points), Eigen::all);
  if (off.rows() > 0 && (off.array() == off(0, 0)).all()) {
    return fmt::format("If {} stands for a missing point, write NA instead.", off(0, 0));
  }
  if (off.rows() == 0 || 2 * off.rows() > points.rows() + 1) {
    return "Neither RAS for LPS, a scale factor nor another specimen explains it. Was the mesh "
           "moved after they were placed? Give them in the frame of its file.";
  }
  return best_cause(off, usual_mistakes())
      .value_or(
          "Place them on the surface, or mark them as missing; pieces that repair drops do not "
          "count as surface.");
}

}  // namespace morphvq
