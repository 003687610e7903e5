// The calls of cuSOLVER that the back end makes, on the host's own LAPACK.
#include <cusolverDn.h>

#include <algorithm>

#define LAPACK_COMPLEX_CPP
#define HAVE_LAPACK_CONFIG_H
#include <lapacke.h>

#include "emulation/gpu.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
struct cusolverDnContext {
  cudaStream_t stream = nullptr;
};

namespace morphvq::emulation {
namespace {

int syevd_work_size(int n) { return 1 + 6 * n + 2 * n * n; }

}  // namespace

extern "C" {

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) {
  *handle = new cusolverDnContext;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) {
  delete handle;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDsyevd_bufferSize(cusolverDnHandle_t /*handle*/,
                                             cusolverEigMode_t /*job*/,
                                             cublasFillMode_t /*triangle*/, int n,
                                             const double* /*A*/, int lda, const double* /*W*/,
                                             int* work_size) {
  if (n < 0 || lda < std::max(1, n)) return CUSOLVER_STATUS_INVALID_VALUE;
  *work_size = syevd_work_size(n);
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDsyevd(cusolverDnHandle_t handle, cusolverEigMode_t job,
                                  cublasFillMode_t triangle, int n, double* A, int lda, double* W,
                                  double* work, int work_size, int* info) {
  if (n < 0 || lda < std::max(1, n) || work_size < syevd_work_size(n)) {
    return CUSOLVER_STATUS_INVALID_VALUE;
  }
  enqueue(handle->stream, [=] {
    require_device_matrix(A, n, n, lda);
    require_device_memory(W, n * sizeof(double));
    require_device_memory(work, work_size * sizeof(double));
    require_device_memory(info, sizeof(int));
    *info = LAPACKE_dsyevd(LAPACK_COL_MAJOR, job == CUSOLVER_EIG_MODE_VECTOR ? 'V' : 'N',
                           triangle == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U', n, A, lda, W);
    // Signs are arbitrary, so nothing may count on those of LAPACK.
    for (int j = 0; j < n; j += 2) {
      for (int i = 0; i < n; ++i) A[j * lda + i] *= -1;
    }
  });
  return CUSOLVER_STATUS_SUCCESS;
}

}  // extern "C"
}  // namespace morphvq::emulation
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
