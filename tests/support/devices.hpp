#pragma once
#include <functional>

#include "kernels/device.hpp"

namespace morphvq {

/// Runs `check` on the devices of this executable, which links one file of support/devices/: the
/// CPU under each instruction set, or the CUDA back end, real or emulated.
void for_each_device(const std::function<void(kernels::Device&)>& check);

}  // namespace morphvq
