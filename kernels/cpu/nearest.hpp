#pragma once
#include "kernels/map_kernels.hpp"

namespace morphvq::kernels::cpu {

/// One search, on the calling thread.
void serial_nearest(const NearestSearch& search);

}  // namespace morphvq::kernels::cpu
