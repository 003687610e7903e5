#pragma once
#include <span>

#include "kernels/map_kernels.hpp"

namespace morphvq::kernels::cpu {

void nearest_neighbours(std::span<const NearestSearch> batch);

}  // namespace morphvq::kernels::cpu
