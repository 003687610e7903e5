#pragma once
#include <string_view>
#include <vector>

#include "morphvq/base/random.hpp"
#include "sphere_mesher.hpp"

// What all synthetic shapes are made of. Lengths are in millimetres.
namespace morphvq {

/// `mean` times 1 + `relative_spread` × a normal number, but never beyond 2.5 standard deviations,
/// so that no bone is a monster.
[[nodiscard]] double varied(double mean, double relative_spread, Random& random);

/// Rises smoothly from 0 at `from` to 1 at `to`.
[[nodiscard]] double ramp(double x, double from, double to);

[[nodiscard]] double bell(double x, double centre, double width);

/// Turned about the x axis, from y towards z.
[[nodiscard]] Point twisted(const Point& point, double angle);

/// A tubercle, pit or facet, and a landmark. With no height or flatness it is a landmark alone.
struct Feature {
  std::string_view label;
  /// On the unit sphere.
  Point place;
  /// Of the patch that it covers, along x, y and z.
  Point radii;
  double height = 0;
  /// From 0 to 1: how far the patch is pressed into its tangent plane.
  double flatness = 0;
};
using Features = std::vector<Feature>;

/// The features with `spread` times an individual's variation in size, and each moved by about
/// `sliding` radians each way on the sphere.
[[nodiscard]] Features varied_features(Features features, double sliding, double spread,
                                       Random& random);

/// Features laid out on a blank surface.
class Relief {
 public:
  Relief(const Features& features, const SphereMap& blank);

  /// How far they raise a point of the blank.
  [[nodiscard]] double lift(const Point& point) const;

 private:
  struct Patch {
    Feature feature;
    Point centre;
    Point normal;
  };
  std::vector<Patch> patches_;
};

/// A smooth, random displacement of space, by waves some 60 mm long.
class Warp {
 public:
  /// A point moves by about twice `amplitude` along each axis.
  Warp(double amplitude, Random& random);

  [[nodiscard]] Point operator()(const Point& point) const;

 private:
  struct Wave {
    Point frequency;
    double phase;
    Point amplitude;
  };
  std::vector<Wave> waves_;
};

}  // namespace morphvq
