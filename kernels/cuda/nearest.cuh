#pragma once
#include <span>

#include "kernels/map_kernels.hpp"

namespace morphvq::kernels::cuda {

/// Of points whose squared distances agree to 16 significant bits, the first is the nearest.
void nearest_neighbours(std::span<const NearestSearch> batch);

}  // namespace morphvq::kernels::cuda
