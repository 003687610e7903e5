#pragma once
#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// min(count, points) different rows: first the point farthest from the mean, then always the one
/// farthest in space from those before it. Every prefix is therefore an even sample too. Ties go to
/// the lower row.
[[nodiscard]] Indices farthest_points(const Points& points, int count);
/// The same from a given first row, for another sample of the same points.
[[nodiscard]] Indices farthest_points(const Points& points, int count, int start);

}  // namespace morphvq
