#pragma once
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "kernels/buffer.hpp"
#include "morphvq/base/matrix.hpp"
#include "morphvq/base/random.hpp"

namespace morphvq {

/// The arrays of one call to a kernel. Every Probe draws the same numbers.
class Probe {
 public:
  explicit Probe(kernels::Device& target) : device(target) {}

  /// A copy on the device, which is among the results().
  template <class T>
  T* copy(const std::vector<T>& values) {
    const auto buffer = kept(values);
    readers_.emplace_back([buffer] {
      std::vector<T> host(buffer->size());
      buffer->download(host);
      return std::vector<double>(host.begin(), host.end());
    });
    return buffer->data();
  }
  /// Uniform noise, for inputs and outputs alike: a kernel that writes nothing is noticed.
  float* noise(std::size_t size, double low = -1, double high = 1) {
    std::vector<float> values(size);
    for (float& value : values) value = static_cast<float>(random.uniform(low, high));
    return copy(values);
  }
  /// A copy that is not among the results().
  template <class T>
  T* unread(const std::vector<T>& values) {
    return kept(values)->data();
  }

  [[nodiscard]] std::vector<std::vector<double>> results() const {
    std::vector<std::vector<double>> arrays;
    arrays.reserve(readers_.size());
    for (const auto& read : readers_) arrays.push_back(read());
    return arrays;
  }

  kernels::Device& device;
  Random random{0, "self-check"};

 private:
  template <class T>
  std::shared_ptr<kernels::Buffer<T>> kept(const std::vector<T>& values) {
    auto buffer = std::make_shared<kernels::Buffer<T>>(kernels::Buffer<T>::from(device, values));
    buffers_.push_back(buffer);
    return buffer;
  }

  std::vector<std::shared_ptr<void>> buffers_;
  std::vector<std::function<std::vector<double>()>> readers_;
};

struct KernelProbe {
  const char* name;
  void (*call)(Probe&);
};

/// One for each kernel of Device and MapKernels, and one for each of NetworkKernels.
[[nodiscard]] std::vector<KernelProbe> map_probes();
[[nodiscard]] std::vector<KernelProbe> network_probes();

}  // namespace morphvq
