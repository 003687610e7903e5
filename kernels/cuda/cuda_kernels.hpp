#pragma once
#include "kernels/device.hpp"

namespace morphvq::kernels::cuda {

[[nodiscard]] MapKernels& map_kernels();
[[nodiscard]] NetworkKernels& network_kernels();

}  // namespace morphvq::kernels::cuda
