#include "anatomy.hpp"
#include "morphvq/synth/synth.hpp"

namespace morphvq {

Anatomy pebble(const GroupTraits& traits, Random& random) {
  constexpr double radius = 15;
  // clang-format off
  const Features usual{
      // label            place               radii                  height  flatness
      {"large_facet",     { 1.0,  0.0,  0.0}, Point::Constant(7.0), -0.7,    0.7},
      {"middle_facet",    {-0.2,  1.0,  0.1}, Point::Constant(5.5), -0.5,    0.7},
      {"small_facet",     {-0.5, -0.4, -0.8}, Point::Constant(4.0), -0.3,    0.7},
      {"tubercle",        { 0.1,  0.2,  1.0}, Point::Constant(3.5),  0.9},
      {"small_tubercle",  { 0.3,  0.5, -0.8}, Point::Constant(2.5),  0.6},
      {"pit",             {-0.9, -0.1,  0.4}, Point::Constant(3.0), -0.7},
      {"groove",          { 0.2, -1.0,  0.1}, {2.2, 6.0, 6.0},      -0.5},
      {planted_landmark,  {-0.8,  0.5, -0.4}, Point::Constant(3.0), traits.bump_height / 8}};
  // clang-format on
  const Features features = varied_features(usual, 0.05, 1, random);
  const auto ball = [=](const Point& on_sphere) -> Point { return radius * on_sphere; };
  const Relief relief(features, ball);
  const Point axes{varied(1, 0.015, random), varied(1 - 0.02 * traits.slenderness, 0.015, random),
                   varied(1, 0.015, random)};
  const Warp warp(0.1, random);
  const auto surface = [=](const Point& on_sphere) -> Point {
    return warp((radius + relief.lift(ball(on_sphere))) * on_sphere.cwiseProduct(axes));
  };
  return {surface, features};
}

}  // namespace morphvq
