#pragma once
#include "morphvq/io/mesh_writer.hpp"

namespace morphvq {

/// Light grey at 0, darkening through orange to red at 1 and through sky to navy at −1. Lightness
/// carries the magnitude, and blue against orange the sign, so colour blindness hides neither.
[[nodiscard]] Colours heat_colours(const Vector& levels);

/// Colours that tell the places of a bone apart: red, green and blue follow x, y and z across the
/// box of `extent`, and light and dark cells show distortion to those who cannot tell the hues.
[[nodiscard]] Colours place_colours(const Points& places, const Points& extent);

}  // namespace morphvq
