#pragma once
#include "kernels/device.hpp"

namespace morphvq::kernels::cuda {

/// Device::gemm() by cuBLAS, in full single precision, on the calling thread's stream.
void blas_gemm(const Gemm& product);

}  // namespace morphvq::kernels::cuda
