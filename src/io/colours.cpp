#include "morphvq/io/colours.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace morphvq {

Colours heat_colours(const Vector& levels) {
  constexpr int steps = 3;  // On each side of zero.
  const Eigen::Matrix<float, 2 * steps + 1, 3> stops{
      {12, 44, 110},  {40, 110, 185}, {140, 190, 228}, {232, 232, 232},
      {248, 175, 95}, {215, 85, 30},  {115, 10, 20}};
  Colours colours(levels.size(), 3);
  for (Index i = 0; i < levels.size(); ++i) {
    const float place = steps * (1 + std::clamp(levels[i], -1.0F, 1.0F));
    const int stop = std::min(static_cast<int>(place), 2 * steps - 1);
    const float share = place - static_cast<float>(stop);
    const Eigen::RowVector3f colour = (1 - share) * stops.row(stop) + share * stops.row(stop + 1);
    colours.row(i) = colour.array().round().cast<std::uint8_t>();
  }
  return colours;
}

Colours place_colours(const Points& places, const Points& extent) {
  constexpr double cells = 8;  // Along the longest side.
  const Point low = extent.colwise().minCoeff();
  const Point sides = extent.colwise().maxCoeff() - low;
  const double cell = sides.maxCoeff() / cells;
  Colours colours(places.rows(), 3);
  for (Index i = 0; i < places.rows(); ++i) {
    const Eigen::Array3d offset = places.row(i) - low;
    const Eigen::Array3d hue = (offset / sides.transpose().array().max(cell)).max(0).min(1);
    const double chequer = std::tanh(8 * (std::numbers::pi * offset / cell).sin().prod());
    colours.row(i) = ((0.85 + 0.15 * chequer) * (50 + 205 * hue)).cast<std::uint8_t>();
  }
  return colours;
}

}  // namespace morphvq
