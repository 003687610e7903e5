#include "kernels/cpu/cpu_device.hpp"

#include <cstring>
#include <new>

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
  MapKernels& maps() override { return cpu::map_kernels(); }
  NetworkKernels& network() override { return cpu::network_kernels(); }
};

}  // namespace

Device& cpu_device() {
  static CpuDevice device;
  return device;
}

}  // namespace morphvq::kernels
