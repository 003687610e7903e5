#include "kernels/cuda/cuda_device.hpp"

#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <stdexcept>

#include "kernels/cuda/blas.hpp"
#include "kernels/cuda/cuda_kernels.hpp"
#include "kernels/cuda/runtime.cuh"
#include "kernels/cuda/solver.hpp"
#include "kernels/queued_work.hpp"

namespace morphvq::kernels {
namespace cuda {
namespace {

/// One host thread's stream, and the pinned memory that its uploads wait in.
class ThreadQueue {
 public:
  explicit ThreadQueue(int ordinal) {
    check(cudaSetDevice(ordinal));
    cudaStream_t created = nullptr;
    check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking));
    stream_.reset(created);
    void* pinned = nullptr;
    check(cudaMallocHost(&pinned, staging_bytes));
    staging_.reset(static_cast<std::byte*>(pinned));
  }

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  void wait() {
    check(cudaStreamSynchronize(stream()));
    staged_ = 0;
  }

  /// The caller may change `from` on return, which CUDA does not promise of an asynchronous copy.
  /// Small arrays are therefore set aside, and large ones waited for.
  void upload(void* to, const void* from, std::size_t bytes) {
    if (bytes > staging_bytes) {
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream()));
      wait();
      return;
    }
    if (staged_ + bytes > staging_bytes) wait();
    void* kept = std::memcpy(staging_.get() + staged_, from, bytes);
    staged_ += (bytes + staging_alignment - 1) / staging_alignment * staging_alignment;
    check(cudaMemcpyAsync(to, kept, bytes, cudaMemcpyHostToDevice, stream()));
  }

 private:
  static constexpr std::size_t staging_bytes = 4 << 20;
  static constexpr std::size_t staging_alignment = 256;

  std::unique_ptr<std::byte, decltype(&cudaFreeHost)> staging_{nullptr, cudaFreeHost};
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_{nullptr, cudaStreamDestroy};
  std::size_t staged_ = 0;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(int ordinal, int sharers) : ordinal_(ordinal), sharers_(sharers) {
    check(cudaSetDevice(ordinal));
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal));
    name_ = "GPU " + std::to_string(ordinal) + " (" + properties.name + ")";
    // By default the pool returns its free memory to the driver at every wait.
    std::uint64_t kept_bytes = std::numeric_limits<std::uint64_t>::max();
    check(cudaDeviceGetDefaultMemPool(&pool_, ordinal));
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
  }

  [[nodiscard]] std::string name() const override { return name_; }

  /// An equal share of what the driver has left, and all that lies idle in this process's pool.
  std::size_t free_memory() override {
    queue();
    std::size_t unclaimed = 0;
    std::size_t total = 0;
    std::uint64_t pooled = 0;
    std::uint64_t used = 0;
    check(cudaMemGetInfo(&unclaimed, &total));
    check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrUsedMemCurrent, &used));
    check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &pooled));
    return unclaimed / sharers_ + (pooled > used ? pooled - used : 0);
  }

  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    if (bytes > 0) check(cudaMallocAsync(&memory, bytes, stream()));
    return memory;
  }
  void release(void* memory) noexcept override {
    try {
      if (memory != nullptr) check(cudaFreeAsync(memory, stream()));
    } catch (const std::runtime_error&) {
      // The GPU has failed, and says so again at the next call that can throw.
    }
  }
  void copy_to_device(void* to, const void* from, std::size_t bytes) override {
    queue().upload(to, from, bytes);
  }
  void copy_to_host(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream()));
    queue().wait();
  }
  void set_zero(void* memory, std::size_t bytes) override {
    check(cudaMemsetAsync(memory, 0, bytes, stream()));
  }
  void gemm(const Gemm& product) override { blas_gemm(product); }
  bool symmetric_eigen(std::span<double> matrix, std::span<double> values) override {
    return solver_eigen(matrix, values);
  }
  MapKernels& maps() override { return map_kernels(); }
  NetworkKernels& network() override { return network_kernels(); }
  [[nodiscard]] bool has_own_memory() const override { return true; }

  /// Every call passes here, so no thread can reach the wrong GPU or go unwaited for.
  static ThreadQueue& queue() {
    thread_local ThreadQueue own(open(0).ordinal_);
    wait_for_own_queue = [] { own.wait(); };
    return own;
  }

  static CudaDevice& open(int ordinal, int sharers = 1) {
    static CudaDevice first(ordinal, sharers);
    return first;
  }

 private:
  int ordinal_;
  int sharers_;
  cudaMemPool_t pool_ = nullptr;
  std::string name_;
};

}  // namespace

Device& device() { return CudaDevice::open(0); }

cudaStream_t stream() { return CudaDevice::queue().stream(); }

}  // namespace cuda

GpuCensus find_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return {.count = count, .why_none = ""};
  if (status == cudaSuccess || status == cudaErrorNoDevice || status == cudaErrorStubLibrary) {
    return {.why_none = "the NVIDIA driver shows no device"};
  }
  int driver_version = 0;
  if (cudaDriverGetVersion(&driver_version) == cudaSuccess && driver_version == 0) {
    return {.why_none = "no NVIDIA driver is installed"};
  }
  return {.why_none = cudaGetErrorString(status), .is_faulty = true};
}

Device& cuda_device(int ordinal, int sharers) { return cuda::CudaDevice::open(ordinal, sharers); }

}  // namespace morphvq::kernels
