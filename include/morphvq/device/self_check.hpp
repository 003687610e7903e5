#pragma once
#include <string>
#include <vector>

#include "kernels/device.hpp"

namespace morphvq {

/// Runs each kernel on a tiny input, on `device` and on the CPU, and names those that differ by
/// more than rounding can explain. A NaN differs from everything.
[[nodiscard]] std::vector<std::string> kernels_unlike_the_cpu(kernels::Device& device);

}  // namespace morphvq
