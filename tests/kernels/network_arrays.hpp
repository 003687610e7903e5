#pragma once
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "kernels/buffer.hpp"
#include "kernels/network_kernels.hpp"
#include "morphvq/base/matrix.hpp"

namespace morphvq::reference {

/// Copies of host arrays on a device, for the length of one check.
class DeviceArrays {
 public:
  explicit DeviceArrays(kernels::Device& device) : device_(device) {}

  template <class Array, class T = typename Array::value_type>
  T* input(const Array& host) {
    const auto bytes = std::as_bytes(std::span(host.data(), host.size()));
    return reinterpret_cast<T*>(kept_.emplace_back(Bytes::from(device_, bytes)).data());
  }
  /// Starts as `host`, which fetch() overwrites.
  float* updated(Matrix& host) {
    return track({host.data(), static_cast<std::size_t>(host.size())});
  }
  float* updated(float& host) { return track({&host, 1}); }
  /// The same for an array that a kernel must fill: it starts as NaN.
  float* output(Matrix& host, Index rows, Index columns) {
    host.setConstant(rows, columns, std::numeric_limits<float>::quiet_NaN());
    return updated(host);
  }
  float* scratch(std::size_t size) {
    return reinterpret_cast<float*>(kept_.emplace_back(device_, size * sizeof(float)).data());
  }

  void fetch() {
    for (const auto& [host, copy] : tracked_) {
      device_.copy_to_host(host.data(), copy, host.size_bytes());
    }
  }

 private:
  using Bytes = kernels::Buffer<std::byte>;

  float* track(std::span<float> host) { return tracked_.emplace_back(host, input(host)).second; }

  kernels::Device& device_;
  std::vector<Bytes> kept_;
  std::vector<std::pair<std::span<float>, float*>> tracked_;
};

}  // namespace morphvq::reference
