#include <algorithm>
#include <cmath>

#include "anatomy.hpp"
#include "morphvq/synth/synth.hpp"

namespace morphvq {
namespace {

// The blank is a tube along x with round ends. Mercator's projection takes the sphere onto it, and
// keeps angles, so that triangles are well shaped on both.
constexpr double tube_radius = 10;
constexpr double tube_reach = 6;  // From its middle to where an end begins, in radii.

/// `along` is Mercator's coordinate, and `degrees` turn from y (inwards) to z (forwards).
Point tube_place(double along, double degrees) {
  return twisted({std::tanh(along), 1 / std::cosh(along), 0}, degrees * std::atan(1) / 45);
}

Point tube(const Point& on_sphere) {
  const double along = std::asinh(on_sphere.x() / std::max(on_sphere.tail<2>().norm(), 1e-12));
  const double straight = std::clamp(along, -tube_reach, tube_reach);
  const Point in_plane{straight + std::tanh(along - straight), 1 / std::cosh(along - straight), 0};
  return tube_radius * twisted(in_plane, std::atan2(on_sphere.z(), on_sphere.y()));
}

Features limb_features(const GroupTraits& traits, Random& random) {
  const auto at = [&](double along, double degrees) {
    const double slid = along + varied(1, 0.05, random) - 1;
    return tube_place(slid, degrees + varied(60, 0.05, random) - 60);
  };
  // clang-format off
  Features features{
      // label                place           radii         height
      {"head",                at( 6.5,    0), {9, 12, 9},   12.0},
      {"greater_trochanter",  at( 6.4,  190), {7,  7, 6},    6.0},
      {"trochanteric_fossa",  at( 7.2,  260), {5,  4, 4},   -2.0},
      {"lesser_trochanter",   at( 4.9,  -50), {5,  4, 4},    4.0},
      {"medial_condyle",      at(-6.3,  -50), {8,  6, 8},    8.0},
      {"lateral_condyle",     at(-6.2, -130), {7,  6, 7},    6.0},
      {"patellar_groove",     at(-6.4,   90), {9,  4, 8},   -2.0},
      {"lateral_ridge",       at(-6.1,  130), {8,  4, 5},    3.0},
      {"medial_epicondyle",   at(-5.7,   10), {4,  4, 4},    2.5},
      {planted_landmark,      at( 5.4,  100), {4,  4, 4},    traits.bump_height}};
  features = varied_features(features, 0, 1, random);
  features.insert(features.end(), {
      {"upper_shaft_front",   tube_place( 2.2,  90), Point::Ones()},
      {"midshaft_front",      tube_place( 0.0,  90), Point::Ones()},
      {"midshaft_medial",     tube_place( 0.0,   0), Point::Ones()},
      {"midshaft_back",       tube_place( 0.0, -90), Point::Ones()},
      {"lower_shaft_lateral", tube_place(-2.2, 180), Point::Ones()}});
  // clang-format on
  return features;
}

}  // namespace

Anatomy limb_bone(const GroupTraits& traits, Random& random) {
  constexpr double shaft_end = 45;
  const double lengthening = varied(30, 0.25, random) + 12 * traits.slenderness;  // Of each half.
  const double girth = varied(0.8, 0.05, random);
  const double bow = varied(6, 0.35, random);
  const double torsion = varied(0.3, 0.6, random);
  const Features features = limb_features(traits, random);
  const Relief relief(features, tube);
  const auto surface = [=](const Point& on_sphere) -> Point {
    const Point blank = tube(on_sphere);
    const double reach = tube_reach * tube_radius;
    const Point on_axis{std::clamp(blank.x(), -reach, reach), 0, 0};
    const double flare = std::lerp(girth, 1.15, ramp(std::abs(blank.x()), 30, reach));
    const Point point = on_axis + (blank - on_axis) * (flare + relief.lift(blank) / tube_radius);
    const double along = std::tanh(blank.x() / shaft_end);
    return twisted(point, torsion * along / 2) +
           Point(lengthening * along, 0, bow * bell(blank.x(), 0, shaft_end));
  };
  return {surface, features};
}

}  // namespace morphvq
