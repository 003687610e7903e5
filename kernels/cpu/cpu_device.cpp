#include "kernels/cpu/cpu_device.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <limits>
#include <new>

#define LAPACK_COMPLEX_CPP
#define HAVE_LAPACK_CONFIG_H
#include <lapacke.h>

#include "kernels/cpu/cpu_kernels.hpp"
#include "kernels/cpu/gemm.hpp"

namespace morphvq::kernels {
namespace {

constexpr std::align_val_t cache_line{64};

class CpuDevice final : public Device {
 public:
  [[nodiscard]] std::string name() const override {
    return std::string("CPU (") + cpu::instruction_set() + ")";
  }
  /// Linux's own estimate, which counts the file cache as free.
  std::size_t free_memory() override {
    std::ifstream report("/proc/meminfo");
    std::string word;
    std::size_t kibibytes = 0;
    while (report >> word) {
      if (word == "MemAvailable:" && report >> kibibytes) return kibibytes * 1024;
    }
    return std::numeric_limits<std::size_t>::max();
  }
  void* allocate(std::size_t bytes) override { return ::operator new(bytes, cache_line); }
  void release(void* memory) noexcept override { ::operator delete(memory, cache_line); }
  void copy_to_device(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  void copy_to_host(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  void set_zero(void* memory, std::size_t bytes) override { std::memset(memory, 0, bytes); }
  void gemm(const Gemm& product) override { cpu::gemm(product); }
  bool symmetric_eigen(std::span<double> matrix, std::span<double> values) override {
    const auto n = static_cast<int>(values.size());
    return LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', n, matrix.data(), std::max(n, 1),
                          values.data()) == 0;
  }
  MapKernels& maps() override { return cpu::map_kernels(); }
  NetworkKernels& network() override { return cpu::network_kernels(); }
};

}  // namespace

Device& cpu_device() {
  static CpuDevice device;
  return device;
}

}  // namespace morphvq::kernels
