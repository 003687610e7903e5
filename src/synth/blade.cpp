#include <algorithm>
#include <cmath>

#include "anatomy.hpp"
#include "morphvq/synth/synth.hpp"

namespace morphvq {
namespace {

constexpr double disc_radius = 40;

/// Two discs with a rounded rim between them, each a stereographic projection of a hemisphere,
/// which keeps angles. They lie a radius apart, so that a feature reaches one side only.
Point thick_disc(const Point& on_sphere) {
  constexpr double rim_width = 0.07;
  const double inwards = std::asinh(on_sphere.z() / std::max(on_sphere.head<2>().norm(), 1e-12));
  const double rounded = std::hypot(inwards, rim_width);
  Point point;
  point << std::exp(rim_width - rounded) * on_sphere.head<2>().normalized(), inwards / rounded / 2;
  return disc_radius * point;
}

/// The place near (x, y) of the unit disc, on the back (side 1) or the front (side −1).
Point disc_place(double x, double y, double side) {
  return Point(2 * x, 2 * y, side * (1 - x * x - y * y)).normalized();
}

Features blade_features(const GroupTraits& traits, Random& random) {
  // clang-format off
  const Features inner{
      // label               place                         radii         height
      {"spine",              disc_place( 0.05,  0.30,  1), {20, 3.5, 15}, 5.0},
      {"acromion",           disc_place( 0.60,  0.25,  1), { 7, 4.5, 15}, 5.0},
      {"lower_fossa",        disc_place(-0.15, -0.35,  1), { 5, 5.0, 15}, 0.0},
      {planted_landmark,     disc_place(-0.50, -0.15,  1), { 4, 4.0, 15}, traits.bump_height / 2},
      {"front_ridge",        disc_place( 0.15, -0.55, -1), {14, 3.5, 15}, 1.5},
      {"front_tubercle",     disc_place(-0.45,  0.50, -1), { 4, 4.0, 15}, 1.5},
      {"front_fossa",        disc_place(-0.15, -0.20, -1), { 5, 5.0, 15}, 0.0}};
  Features features = varied_features(inner, 0.04, 1, random);
  const Features on_rim = varied_features({
      {"glenoid",            disc_place( 1.00,  0.00,  1), { 9, 10,  60}, 3.5},
      {"upper_angle",        disc_place(-0.50,  0.866, 1), { 6,  6,  60}, 0.5},
      {"lower_angle",        disc_place(-0.50, -0.866, 1), { 7,  7,  60}, 1.2}}, 0, 1, random);
  // clang-format on
  features.insert(features.end(), on_rim.begin(), on_rim.end());
  return features;
}

}  // namespace

Anatomy blade(const GroupTraits& traits, Random& random) {
  const double length = varied(1.15, 0.05, random);
  const double width = varied(1 - 0.12 * traits.slenderness, 0.05, random);
  const double corners = varied(0.22, 0.1, random);
  const double skew = varied(0.2, 0.25, random);
  const double vault = varied(7, 0.25, random);
  const double wring = varied(4, 0.4, random);
  const Features features = blade_features(traits, random);
  const Relief relief(features, thick_disc);
  const Warp warp(0.4, random);
  const auto surface = [=](const Point& on_sphere) -> Point {
    const Point blank = thick_disc(on_sphere);
    const double u = blank.x() / disc_radius;
    const double v = blank.y() / disc_radius;
    const double half_thickness = 0.6 + ramp(std::hypot(u, v), 0.7, 1) + relief.lift(blank);
    // Adding the conjugate's square turns the circle into a rounded triangle.
    const double x = u + corners * (u * u - v * v);
    const double y = v - corners * 2 * u * v;
    return warp(
        {disc_radius * length * (x + skew * y), disc_radius * width * y,
         2 * blank.z() / disc_radius * half_thickness - vault * (x * x + y * y) + wring * x * y});
  };
  return {surface, features};
}

}  // namespace morphvq
