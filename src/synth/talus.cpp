#include "talus.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "morphvq/synth/synth.hpp"

namespace morphvq {
namespace {

/// Normal, but never beyond 2.5 standard deviations, so that no bone is a monster.
double bounded_normal(Random& random) { return std::clamp(random.normal(), -2.5, 2.5); }

double varied(double mean, double relative_spread, Random& random) {
  return mean * (1 + relative_spread * bounded_normal(random));
}

Point bounded_normal_point(Random& random) {
  return {bounded_normal(random), bounded_normal(random), bounded_normal(random)};
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
double ramp(double x, double from, double to) {
  const double t = std::clamp((x - from) / (to - from), 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

double bell(double x, double centre, double width) {
  const double distance = (x - centre) / width;
  return std::exp(-distance * distance);
}

std::vector<Talus::Feature> mean_features(const GroupTraits& traits) {
  const double groove_depth = 3.0 + 1.2 * traits.slenderness;
  // clang-format off
  return {
      // label                   place                  radii             height  flatness
      {"head_apex",              { 1.00,  0.00,  0.00}, { 6.0, 7.0,  7.0},   0.8, 0.0},
      {"neck_tubercle",          { 0.55, -0.35,  0.75}, { 3.0, 4.0,  4.0},   1.8, 0.0},
      {"trochlear_groove",       {-0.35,  0.00,  1.00}, {17.0, 5.5, 10.0}, -groove_depth, 0.0},
      {"medial_rim",             {-0.35,  0.65,  1.00}, {13.0, 4.0,  7.0},   1.6, 0.0},
      {"lateral_rim",            {-0.35, -0.65,  1.00}, {14.0, 4.5,  7.5},   4.4, 0.0},
      {"lateral_process",        {-0.20, -1.00, -0.55}, { 9.0, 9.0,  8.0},  10.0, 0.0},
      {"lateral_facet",          {-0.35, -1.00,  0.35}, { 9.0, 8.0,  6.0},  -1.0, 0.9},
      {"medial_facet",           {-0.15,  1.00,  0.45}, { 8.0, 7.0,  4.5},  -0.8, 0.9},
      {"medial_tubercle",        {-1.00,  0.65, -0.35}, { 6.0, 4.5,  5.0},   3.5, 0.0},
      {"posterior_tubercle",     {-1.00, -0.30, -0.50}, { 8.0, 6.0,  5.0},   6.0, 0.0},
      {"flexor_groove",          {-1.00,  0.20, -0.35}, { 6.0, 3.0,  7.0},  -1.2, 0.0},
      {"posterior_facet",        {-0.45, -0.15, -1.00}, {10.0, 12.0, 9.0},  -4.5, 0.5},
      {"tarsal_sulcus",          { 0.15, -0.10, -1.00}, { 3.5, 11.0, 8.0},  -2.2, 0.0},
      {"middle_facet",           { 0.50,  0.50, -0.70}, { 6.0, 6.0,  6.0},   2.2, 0.8},
      {planted_landmark,         {-0.45,  1.00, -0.25}, { 4.5, 4.5,  4.5}, traits.bump_height, 0.0}};
  // clang-format on
}

}  // namespace

Talus::Talus(const GroupTraits& traits, Random& random)
    : body_radii_{varied(26, 0.03, random), varied(16.5 - 1.0 * traits.slenderness, 0.035, random),
                  varied(14, 0.04, random)},
      head_radius_(varied(15, 0.04, random)),
      neck_waist_(varied(0.27 + 0.06 * traits.slenderness, 0.08, random)),
      neck_stretch_(varied(5, 0.25, random) + 4 * traits.slenderness),
      neck_bend_(varied(12, 0.1, random)),
      head_twist_(varied(0.7, 0.12, random)),
      size_(varied(0.9, 0.06, random)),
      features_(mean_features(traits)) {
  constexpr double sliding = 0.05;  // Radians on the sphere: about 1 mm each way.
  for (Feature& feature : features_) {
    feature.place =
        (feature.place.normalized() + sliding * bounded_normal_point(random)).normalized();
    feature.radii *= varied(1, 0.08, random);
    feature.height *= varied(1, 0.12, random);
    feature.centre = blank(feature.place);
    feature.normal = blank_normal(feature.place);
  }
  for (int i = 0; i < 8; ++i) {
    waves_.push_back({0.07 * bounded_normal_point(random), random.uniform(0, 2 * std::numbers::pi),
                      0.22 * bounded_normal_point(random)});
  }
}

/// The bone without features, straight along x.
Point Talus::blank(const Point& on_sphere) const {
  const double boxiness = 0.8 * (1 - ramp(on_sphere.x(), 0.1, 0.7));
  const double to_rounded_box = 1 / std::sqrt(on_sphere.cwiseAbs2().norm());
  const Point unit = on_sphere * std::lerp(1.0, to_rounded_box, boxiness);
  const double along = unit.x();

  const double headness = ramp(along, 0.0, 0.5);
  const double waist = 1 - neck_waist_ * bell(along, 0.38, 0.24);
  const double width = std::lerp(body_radii_.y(), 1.25 * head_radius_, headness) * waist;
  const double height = std::lerp(body_radii_.z(), head_radius_, headness) * waist;
  const double pulley = 6 * bell(along, -0.3, 0.45) * ramp(unit.z(), -0.3, 1.0);
  return {body_radii_.x() * along, width * unit.y(), height * unit.z() + pulley};
}

Point Talus::blank_normal(const Point& on_sphere) const {
  constexpr double step = 0.05;
  const Point first = on_sphere.unitOrthogonal();
  const auto tangent = [&](const Point& direction) -> Point {
    return blank((on_sphere + step * direction).normalized()) -
           blank((on_sphere - step * direction).normalized());
  };
  return tangent(first).cross(tangent(on_sphere.cross(first))).normalized();
}

/// Points move along rays from the origin, so that no feature can fold the surface.
Point Talus::with_features(const Point& point) const {
  double lift = 0;
  for (const Feature& feature : features_) {
    const Point offset = point - feature.centre;
    const double reach = offset.cwiseQuotient(feature.radii).squaredNorm();
    if (reach > 14) continue;  // Under a millionth of the height.
    lift += feature.height * std::exp(-reach);
    if (feature.flatness > 0) {
      lift -= feature.flatness * std::exp(-reach * reach) * offset.dot(feature.normal);
    }
  }
  return point + lift * point.normalized();
}

/// The head twists about the long axis and moves forwards, inwards and down, as a right bone's
/// does.
Point Talus::with_neck_turned(const Point& point) const {
  const double twist = -head_twist_ * ramp(point.x(), 0, 22);
  const double cosine = std::cos(twist);
  const double sine = std::sin(twist);
  const double bend = neck_bend_ * ramp(point.x(), -6, 34);
  return {point.x() + neck_stretch_ * ramp(point.x(), 0, 28),
          cosine * point.y() - sine * point.z() + bend,
          sine * point.y() + cosine * point.z() - 0.4 * bend};
}

Point Talus::operator()(const Point& on_sphere) const {
  const Point point = with_neck_turned(with_features(blank(on_sphere)));
  Point warped = point;
  for (const Wave& wave : waves_) {
    warped += wave.amplitude * std::sin(wave.frequency.dot(point) + wave.phase);
  }
  return size_ * warped;
}

}  // namespace morphvq
