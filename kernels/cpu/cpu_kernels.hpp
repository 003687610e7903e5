#pragma once
#include "kernels/device.hpp"

namespace morphvq::kernels::cpu {

[[nodiscard]] MapKernels& map_kernels();
[[nodiscard]] NetworkKernels& network_kernels();

}  // namespace morphvq::kernels::cpu
