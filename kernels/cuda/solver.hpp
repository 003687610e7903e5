#pragma once
#include "kernels/device.hpp"

namespace morphvq::kernels::cuda {

/// Device::symmetric_eigen() by cuSOLVER, on the calling thread's stream.
[[nodiscard]] bool solver_eigen(std::span<double> matrix, std::span<double> values);

}  // namespace morphvq::kernels::cuda
