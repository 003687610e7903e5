#pragma once
#include "kernels/device.hpp"
#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// The share of shape 2's samples that have a sample of shape 1 to themselves, under the point map
/// of fmap_12: nearest neighbours of the rows of Φ_2 C among those of Φ_1. The bases have a row a
/// sample, and at least as many columns as the map.
[[nodiscard]] double bijective_coverage(kernels::Device& device, const Matrix& basis_1,
                                        const Matrix& basis_2, const Matrix& fmap_12);

}  // namespace morphvq
