#include "sculpting.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace morphvq {
namespace {

double bounded_normal(Random& random) { return std::clamp(random.normal(), -2.5, 2.5); }

Point bounded_normal_point(Random& random) {
  return {bounded_normal(random), bounded_normal(random), bounded_normal(random)};
}

Point normal_of(const SphereMap& surface, const Point& on_sphere) {
  constexpr double step = 0.05;
  const Point first = on_sphere.unitOrthogonal();
  const auto tangent = [&](const Point& direction) -> Point {
    return surface((on_sphere + step * direction).normalized()) -
           surface((on_sphere - step * direction).normalized());
  };
  return tangent(first).cross(tangent(on_sphere.cross(first))).normalized();
}

}  // namespace

double varied(double mean, double relative_spread, Random& random) {
  return mean * (1 + relative_spread * bounded_normal(random));
}

double ramp(double x, double from, double to) {
  const double t = std::clamp((x - from) / (to - from), 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

double bell(double x, double centre, double width) {
  const double distance = (x - centre) / width;
  return std::exp(-distance * distance);
}

Point twisted(const Point& point, double angle) {
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  return {point.x(), cosine * point.y() - sine * point.z(), sine * point.y() + cosine * point.z()};
}

Features varied_features(Features features, double sliding, double spread, Random& random) {
  for (Feature& feature : features) {
    feature.place =
        (feature.place.normalized() + sliding * bounded_normal_point(random)).normalized();
    feature.radii *= varied(1, 0.08 * spread, random);
    feature.height *= varied(1, 0.12 * spread, random);
  }
  return features;
}

Relief::Relief(const Features& features, const SphereMap& blank) {
  for (const Feature& feature : features) {
    patches_.push_back({feature, blank(feature.place), normal_of(blank, feature.place)});
  }
}

double Relief::lift(const Point& point) const {
  double lift = 0;
  for (const auto& [feature, centre, normal] : patches_) {
    const Point offset = point - centre;
    const double reach = offset.cwiseQuotient(feature.radii).squaredNorm();
    if (reach > 14) continue;  // Under a millionth of the height.
    lift += feature.height * std::exp(-reach);
    if (feature.flatness > 0) {
      lift -= feature.flatness * std::exp(-reach * reach) * offset.dot(normal);
    }
  }
  return lift;
}

Warp::Warp(double amplitude, Random& random) {
  for (int i = 0; i < 8; ++i) {
    waves_.push_back({0.07 * bounded_normal_point(random), random.uniform(0, 2 * std::numbers::pi),
                      amplitude * bounded_normal_point(random)});
  }
}

Point Warp::operator()(const Point& point) const {
  Point warped = point;
  for (const Wave& wave : waves_) {
    warped += wave.amplitude * std::sin(wave.frequency.dot(point) + wave.phase);
  }
  return warped;
}

}  // namespace morphvq
