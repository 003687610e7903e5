#pragma once
#include <string_view>
#include <vector>

#include "morphvq/base/matrix.hpp"
#include "morphvq/base/random.hpp"

namespace morphvq {

/// How a group departs from the common plan.
struct GroupTraits {
  /// 0 or 1: a longer, narrower neck, a narrower body and a deeper groove.
  double slenderness = 0;
  /// In millimetres, around planted_landmark.
  double bump_height = 0;
};

/// One individual's right ankle bone, as a smooth one-to-one map from the unit sphere: a boxy body
/// with a grooved pulley, a neck and a round head, onto which tubercles, pits and facets are
/// pressed. In millimetres; x points to the toes, y to the inner side and z up.
class Talus {
 public:
  struct Feature {
    std::string_view label;
    /// On the unit sphere.
    Point place;
    /// Of the patch that it covers, along x, y and z.
    Point radii;
    double height = 0;
    /// From 0 to 1: how far the patch is pressed into its tangent plane.
    double flatness = 0;
    Point centre = Point::Zero();
    Point normal = Point::Zero();
  };

  Talus(const GroupTraits& traits, Random& random);

  [[nodiscard]] Point operator()(const Point& on_sphere) const;
  /// Each is a landmark. Their places differ from bone to bone.
  [[nodiscard]] const std::vector<Feature>& features() const { return features_; }

 private:
  /// One term of a smooth, random displacement of space.
  struct Wave {
    Point frequency;
    double phase;
    Point amplitude;
  };

  [[nodiscard]] Point blank(const Point& on_sphere) const;
  [[nodiscard]] Point blank_normal(const Point& on_sphere) const;
  [[nodiscard]] Point with_features(const Point& point) const;
  [[nodiscard]] Point with_neck_turned(const Point& point) const;

  Point body_radii_;
  double head_radius_;
  double neck_waist_;
  double neck_stretch_;
  double neck_bend_;
  double head_twist_;
  double size_;
  std::vector<Feature> features_;
  std::vector<Wave> waves_;
};

}  // namespace morphvq
