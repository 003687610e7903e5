// The calls of the CUDA runtime that the back end makes.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "emulation/blocks.hpp"
#include "emulation/gpu.hpp"
#include "emulation/memory.hpp"

struct CUstream_st {  // NOLINT(readability-identifier-naming): CUDA's name.
  int gpu = 0;
  std::vector<std::function<void()>> work;
};

namespace morphvq::emulation {
namespace {

/// Held while queued work runs, and for any change to the GPU's state.
std::mutex gpu_lock;
thread_local int current_gpu = 0;
std::map<const void*, std::size_t> dynamic_shared_limits;

bool within_limits(const cudaLaunchConfig_t& config, const void* kernel) {
  const std::scoped_lock lock(gpu_lock);
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  const std::size_t threads = std::size_t{block.x} * block.y * block.z;
  const std::size_t shared = dynamic_shared_limits.try_emplace(kernel, 48 << 10).first->second;
  return threads > 0 && threads <= max_block_threads && block.z <= 64 && grid.x < 1U << 31 &&
         grid.y < 1U << 16 && grid.z < 1U << 16 && config.dynamicSmemBytes <= shared;
}

}  // namespace

void fault(const std::string& message) {
  std::fprintf(stderr, "emulated GPU: %s\n", message.c_str());
  std::abort();
}

void enqueue(cudaStream_t stream, std::function<void()> work) {
  if (stream == nullptr) fault("work on the default stream");
  if (stream->gpu != current_gpu) fault("work on a stream of another GPU than the thread's");
  stream->work.push_back(std::move(work));
}

cudaError_t launch_grid(const cudaLaunchConfig_t& config, const void* kernel,
                        std::function<void()> thread) {
  if (!within_limits(config, kernel)) return cudaErrorInvalidConfiguration;
  if (machine.launches_to_lose > 0) {
    --machine.launches_to_lose;
    return cudaSuccess;
  }
  enqueue(config.stream, [config, thread = std::move(thread)] { run_grid(config, thread); });
  return cudaSuccess;
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

/// The fakes of CUDA's shared libraries are in the executable itself.
void* __real_dlopen(const char* file, int flags);
void* __wrap_dlopen(const char* file, int flags) {
  return __real_dlopen(std::string_view(file).starts_with("libcu") ? nullptr : file, flags);
}

const char* cudaGetErrorString(cudaError_t status) {
  switch (status) {
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidConfiguration:
      return "invalid configuration argument";
    case cudaErrorIllegalAddress:
      return "an illegal memory access was encountered";
    case cudaErrorInsufficientDriver:
      return "CUDA driver version is insufficient for CUDA runtime version";
    default:
      return "invalid argument";
  }
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = machine.driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (machine.driver_version / 1000 < CUDART_VERSION / 1000) return cudaErrorInsufficientDriver;
  *count = machine.gpus;
  return machine.gpus > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaSetDevice(int gpu) {
  if (gpu < 0 || gpu >= machine.gpus) return cudaErrorInvalidDevice;
  current_gpu = gpu;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* gpu) {
  *gpu = current_gpu;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*gpu*/) {
  *properties = {};
  std::string_view("emulated").copy(properties->name, sizeof(properties->name));
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*gpu*/) {
  if (attribute != cudaDevAttrMaxSharedMemoryPerBlockOptin) return cudaErrorInvalidValue;
  *value = max_shared_bytes;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  *attributes = {};
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize ||
      std::cmp_greater(value, max_shared_bytes)) {
    return cudaErrorInvalidValue;
  }
  const std::scoped_lock lock(gpu_lock);
  dynamic_shared_limits[kernel] = value;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = new CUstream_st{current_gpu, {}};
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const cudaError_t status = machine.has_crashed ? cudaErrorIllegalAddress : cudaSuccess;
  if (stream->work.empty()) return status;
  const std::scoped_lock lock(gpu_lock);
  const MemoryAccess access;
  for (const auto& work : std::exchange(stream->work, {})) work();
  return status;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  cudaStreamSynchronize(stream);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int /*gpu*/) {
  *pool = nullptr;
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/,
                                    void* /*value*/) {
  return cudaSuccess;
}

/// This pool keeps nothing.
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/,
                                    void* value) {
  *static_cast<std::uint64_t*>(value) = 0;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  const std::scoped_lock lock(gpu_lock);
  *free_bytes = unreserved_bytes();
  *total_bytes = memory_bytes;
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  *memory = ::operator new(bytes);
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* memory) {
  ::operator delete(memory);
  return cudaSuccess;
}

cudaError_t cudaMallocAsync(void** memory, std::size_t bytes, cudaStream_t stream) {
  const std::scoped_lock lock(gpu_lock);
  *memory = reserve_memory(bytes);
  if (*memory == nullptr) return cudaErrorMemoryAllocation;
  enqueue(stream, [allocation = *memory] { commit_memory(allocation); });
  return cudaSuccess;
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  enqueue(stream, [=] { free_memory(memory); });
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  enqueue(stream, [=] {
    if (kind != cudaMemcpyDeviceToHost) require_device_memory(to, bytes);
    if (kind != cudaMemcpyHostToDevice) require_device_memory(from, bytes);
    std::memcpy(to, from, bytes);
  });
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  enqueue(stream, [=] {
    require_device_memory(memory, bytes);
    std::memset(memory, value, bytes);
  });
  return cudaSuccess;
}

cudaError_t cudaMemset2DAsync(void* memory, std::size_t pitch, int value, std::size_t width,
                              std::size_t height, cudaStream_t stream) {
  if (width > pitch) return cudaErrorInvalidPitchValue;
  for (std::size_t row = 0; row < height; ++row) {
    cudaMemsetAsync(static_cast<std::byte*>(memory) + row * pitch, value, width, stream);
  }
  return cudaSuccess;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace morphvq::emulation
