#include "kernels/cuda/blas.hpp"

#include <cublas_v2.h>

#include <memory>
#include <stdexcept>

#include "kernels/cuda/library.hpp"
#include "kernels/cuda/runtime.cuh"

namespace morphvq::kernels::cuda {
namespace {

struct Cublas {
  Library library{"cublas", CUBLAS_VER_MAJOR};
  decltype(&cublasCreate_v2) create = MORPHVQ_FIND(library, cublasCreate_v2);
  decltype(&cublasDestroy_v2) destroy = MORPHVQ_FIND(library, cublasDestroy_v2);
  decltype(&cublasSetStream_v2) set_stream = MORPHVQ_FIND(library, cublasSetStream_v2);
  decltype(&cublasSgemm_v2) sgemm = MORPHVQ_FIND(library, cublasSgemm_v2);
  decltype(&cublasGetStatusString) describe = MORPHVQ_FIND(library, cublasGetStatusString);
};

const Cublas& cublas() {
  static const Cublas functions;
  return functions;
}

void check_cublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuBLAS failed: ") + cublas().describe(status) +
                           "\n  --device cpu runs without the GPU.");
}

using BlasHandle = std::unique_ptr<cublasContext, decltype(&cublasDestroy_v2)>;

/// A handle's default math mode never rounds to TF32. One for each stream keeps results repeatable.
BlasHandle make_blas_handle() {
  cudaStream_t own_stream = stream();
  cublasHandle_t created = nullptr;
  check_cublas(cublas().create(&created));
  BlasHandle handle(created, cublas().destroy);
  check_cublas(cublas().set_stream(created, own_stream));
  return handle;
}

cublasOperation_t operation_of(const Operand& operand) {
  return operand.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

}  // namespace

void blas_gemm(const Gemm& product) {
  const auto& [rows, columns, depth, a, b, c, c_stride, accumulate] = product;
  if (rows == 0 || columns == 0) return;
  if (depth == 0) {
    // Empty operands may have strides of 0, which cuBLAS refuses.
    if (accumulate) return;
    check(
        cudaMemset2DAsync(c, c_stride * sizeof(float), 0, columns * sizeof(float), rows, stream()));
    return;
  }
  thread_local const BlasHandle handle = make_blas_handle();
  const float one = 1;
  const float kept = accumulate ? 1 : 0;
  // cuBLAS is column-major, so it sees each matrix transposed: Cᵀ = Bᵀ Aᵀ.
  check_cublas(cublas().sgemm(handle.get(), operation_of(b), operation_of(a), columns, rows, depth,
                              &one, b.data, b.stride, a.data, a.stride, &kept, c, c_stride));
}

}  // namespace morphvq::kernels::cuda
