#include <cmath>

#include "anatomy.hpp"
#include "morphvq/synth/synth.hpp"

namespace morphvq {
namespace {

Features talus_features(const GroupTraits& traits) {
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

class Talus {
 public:
  Talus(const GroupTraits& traits, const Features& usual_features, Random& random)
      : body_radii_{varied(26, 0.03, random),
                    varied(16.5 - 1.0 * traits.slenderness, 0.035, random),
                    varied(14, 0.04, random)},
        head_radius_(varied(15, 0.04, random)),
        neck_waist_(varied(0.27 + 0.06 * traits.slenderness, 0.08, random)),
        neck_stretch_(varied(5, 0.25, random) + 4 * traits.slenderness),
        neck_bend_(varied(12, 0.1, random)),
        head_twist_(varied(0.7, 0.12, random)),
        size_(varied(0.9, 0.06, random)),
        features_(varied_features(usual_features, 0.05, 1, random)),
        relief_(features_, [this](const Point& on_sphere) { return blank(on_sphere); }),
        warp_(0.22, random) {}

  /// Features move points along rays from the origin, so that none can fold the surface.
  Point operator()(const Point& on_sphere) const {
    const Point point = blank(on_sphere);
    return size_ * warp_(with_neck_turned(point + relief_.lift(point) * point.normalized()));
  }

  [[nodiscard]] Anatomy anatomy() const { return {*this, features_}; }

 private:
  [[nodiscard]] Point blank(const Point& on_sphere) const;
  [[nodiscard]] Point with_neck_turned(const Point& point) const;

  Point body_radii_;
  double head_radius_;
  double neck_waist_;
  double neck_stretch_;
  double neck_bend_;
  double head_twist_;
  double size_;
  Features features_;
  Relief relief_;
  Warp warp_;
};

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

/// The head twists about the long axis and moves forwards, inwards and down, as a right bone's
/// does.
Point Talus::with_neck_turned(const Point& point) const {
  const double bend = neck_bend_ * ramp(point.x(), -6, 34);
  return twisted(point, -head_twist_ * ramp(point.x(), 0, 22)) +
         Point(neck_stretch_ * ramp(point.x(), 0, 28), bend, -0.4 * bend);
}

}  // namespace

Anatomy talus(const GroupTraits& traits, Random& random) {
  return Talus(traits, talus_features(traits), random).anatomy();
}

Anatomy talus_of_species(Random& species, Random& random) {
  const GroupTraits traits{.slenderness = species.uniform(-0.5, 3)};
  const Features features = varied_features(talus_features(traits), 0.07, 2, species);
  const Point stretch{varied(1, 0.14, species), varied(1, 0.14, species), varied(1, 0.14, species)};
  const Warp warp(0.7, species);
  Anatomy anatomy = Talus(traits, features, random).anatomy();
  anatomy.surface = [=, usual = anatomy.surface](const Point& on_sphere) -> Point {
    return warp(usual(on_sphere)).cwiseProduct(stretch);
  };
  return anatomy;
}

}  // namespace morphvq
