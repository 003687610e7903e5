#pragma once
#include "kernels/device.hpp"

namespace morphvq::kernels::cpu {

/// On the calling thread: the building block of kernels that share out their own work.
void serial_gemm(const Gemm& product);
void gemm(const Gemm& product);

/// The vector instructions that the kernels chose on this machine.
[[nodiscard]] const char* instruction_set();

}  // namespace morphvq::kernels::cpu
