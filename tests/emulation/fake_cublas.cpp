// The calls of cuBLAS that the back end makes, on the host's own column-major BLAS.
#include <cblas.h>
#include <cublas_v2.h>

#include <algorithm>

#include "emulation/gpu.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
struct cublasContext {
  cudaStream_t stream = nullptr;
};

namespace morphvq::emulation {
extern "C" {

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusString(cublasStatus_t /*status*/) {
  return "an unsupported value or parameter was passed to the function";
}

cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                              int m, int n, int k, const float* alpha, const float* A, int lda,
                              const float* B, int ldb, const float* beta, float* C, int ldc) {
  const bool flip_a = op_a != CUBLAS_OP_N;
  const bool flip_b = op_b != CUBLAS_OP_N;
  if (std::min({m, n, k}) < 0 || lda < std::max(1, flip_a ? k : m) ||
      ldb < std::max(1, flip_b ? n : k) || ldc < std::max(1, m)) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  enqueue(handle->stream, [=, scale = *alpha, kept = *beta] {
    require_device_matrix(A, flip_a ? k : m, flip_a ? m : k, lda);
    require_device_matrix(B, flip_b ? n : k, flip_b ? k : n, ldb);
    require_device_matrix(C, m, n, ldc);
    cblas_sgemm(CblasColMajor, flip_a ? CblasTrans : CblasNoTrans,
                flip_b ? CblasTrans : CblasNoTrans, m, n, k, scale, A, lda, B, ldb, kept, C, ldc);
  });
  return CUBLAS_STATUS_SUCCESS;
}

}  // extern "C"
}  // namespace morphvq::emulation
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
