#pragma once
#include "kernels/device.hpp"

namespace morphvq::kernels {

/// The host's cores, with the widest vector instructions that they have. A kernel uses the rank's
/// OpenMP threads, or only its caller's thread inside a parallel region.
[[nodiscard]] Device& cpu_device();

}  // namespace morphvq::kernels
