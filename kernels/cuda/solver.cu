#include <cusolverDn.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <string>

#include "kernels/buffer.hpp"
#include "kernels/cuda/library.hpp"
#include "kernels/cuda/runtime.cuh"
#include "kernels/cuda/solver.hpp"

namespace morphvq::kernels::cuda {
namespace {

struct Cusolver {
  Library library{"cusolver", CUSOLVER_VER_MAJOR};
  decltype(&cusolverDnCreate) create = MORPHVQ_FIND(library, cusolverDnCreate);
  decltype(&cusolverDnDestroy) destroy = MORPHVQ_FIND(library, cusolverDnDestroy);
  decltype(&cusolverDnSetStream) set_stream = MORPHVQ_FIND(library, cusolverDnSetStream);
  decltype(&cusolverDnDsyevd_bufferSize) syevd_work =
      MORPHVQ_FIND(library, cusolverDnDsyevd_bufferSize);
  decltype(&cusolverDnDsyevd) syevd = MORPHVQ_FIND(library, cusolverDnDsyevd);
};

const Cusolver& cusolver() {
  static const Cusolver functions;
  return functions;
}

void check_cusolver(cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw std::runtime_error("cuSOLVER failed with status " + std::to_string(status) +
                           "\n  --device cpu runs without the GPU.");
}

using SolverHandle = std::unique_ptr<cusolverDnContext, decltype(&cusolverDnDestroy)>;

SolverHandle make_solver_handle() {
  cudaStream_t own_stream = stream();
  cusolverDnHandle_t created = nullptr;
  check_cusolver(cusolver().create(&created));
  SolverHandle handle(created, cusolver().destroy);
  check_cusolver(cusolver().set_stream(created, own_stream));
  return handle;
}

}  // namespace

bool solver_eigen(std::span<double> matrix, std::span<double> values) {
  // cuSOLVER, unlike LAPACKE, does not look for these.
  if (!std::all_of(matrix.begin(), matrix.end(), [](double x) { return std::isfinite(x); })) {
    return false;
  }
  if (values.empty()) return true;
  thread_local const SolverHandle handle = make_solver_handle();
  const auto n = static_cast<int>(values.size());
  auto A = Buffer<double>::from(device(), matrix);
  Buffer<double> W(device(), values.size());
  int work_size = 0;
  check_cusolver(cusolver().syevd_work(handle.get(), CUSOLVER_EIG_MODE_VECTOR,
                                       CUBLAS_FILL_MODE_LOWER, n, A.data(), n, W.data(),
                                       &work_size));
  Buffer<double> work(device(), work_size);
  Buffer<int> info(device(), 1);
  check_cusolver(cusolver().syevd(handle.get(), CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, n,
                                  A.data(), n, W.data(), work.data(), work_size, info.data()));
  std::array<int, 1> failures{};
  info.download(failures);
  A.download(matrix);
  W.download(values);
  return failures[0] == 0;
}

}  // namespace morphvq::kernels::cuda
