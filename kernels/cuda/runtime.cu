#include "kernels/cuda/runtime.cuh"

#include <mutex>
#include <stdexcept>
#include <string>
#include <unordered_set>

namespace morphvq::kernels::cuda {

void check(cudaError_t status, const char* file, int line) {
  if (status == cudaSuccess) return;
  const std::string path = file;
  const std::string place = path.substr(path.rfind('/') + 1) + ":" + std::to_string(line);
  const char* remedy = status == cudaErrorMemoryAllocation
                           ? "Use fewer threads or fewer ranks on each GPU, or --device cpu."
                           : "--device cpu runs without the GPU.";
  throw std::runtime_error(std::string("the GPU failed: ") + cudaGetErrorString(status) + " (" +
                           place + ")\n  " + remedy);
}

// The limit belongs to the kernel, not the launch: threads that each set their own would race.
void allow_all_shared_memory(const void* kernel) {
  static std::mutex mutex;
  static std::unordered_set<const void*> allowed;
  const std::scoped_lock lock(mutex);
  if (allowed.contains(kernel)) return;
  int ordinal = 0;
  int limit = 0;
  cudaFuncAttributes attributes{};
  check(cudaGetDevice(&ordinal));
  check(cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal));
  check(cudaFuncGetAttributes(&attributes, kernel));
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             limit - static_cast<int>(attributes.sharedSizeBytes)));
  allowed.insert(kernel);
}

}  // namespace morphvq::kernels::cuda
