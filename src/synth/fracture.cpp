#include <algorithm>
#include <utility>
#include <vector>

#include "anatomy.hpp"
#include "morphvq/mesh/geometry.hpp"

namespace morphvq {
namespace {

/// The height along `direction` above which lies `share` of the area.
double height_below_share(const TriangleMesh& mesh, const Point& direction, double share) {
  const VectorD areas = face_areas(mesh);
  std::vector<std::pair<double, double>> heights_and_areas;
  for (int face = 0; face < areas.size(); ++face) {
    const Point middle = position(mesh, {face, {1.0 / 3, 1.0 / 3, 1.0 / 3}});
    heights_and_areas.emplace_back(middle.dot(direction), areas[face]);
  }
  std::sort(heights_and_areas.rbegin(), heights_and_areas.rend());
  auto face = heights_and_areas.begin();
  for (double left = share * areas.sum(); left > 0; ++face) left -= face->second;
  return face->first;
}

}  // namespace

Anatomy chipped(Anatomy whole, double share, Random& random) {
  constexpr int survey_vertices = 1000;
  // What lay beyond the plane is pressed towards the centre. A trace of its depth remains, which
  // keeps the surface from meeting itself and makes the face a little uneven.
  constexpr double trace = 0.05;
  const Point direction = Point{random.normal(), random.normal(), random.normal()}.normalized();
  const TriangleMesh survey = mesh_sphere_map(whole.surface, survey_vertices, random);
  const Point centre = surface_centroid(survey);
  const double plane = height_below_share(survey, direction, share) - centre.dot(direction);
  const auto overshoot = [=](const Point& point) {
    return (point - centre).dot(direction) / plane;
  };
  std::erase_if(whole.features, [&](const Feature& feature) {
    return overshoot(whole.surface(feature.place)) > 1;
  });
  const auto surface = [=, unbroken = whole.surface](const Point& on_sphere) -> Point {
    const Point point = unbroken(on_sphere);
    return centre + (point - centre) * (trace + (1 - trace) / std::max(1.0, overshoot(point)));
  };
  return {surface, whole.features};
}

}  // namespace morphvq
