#pragma once
#include <cstddef>
#include <memory>

#include "kernels/device.hpp"

namespace morphvq::kernels {

/// An array in a device's memory.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  /// Uninitialised.
  Buffer(Device& device, std::size_t size)
      : memory_(static_cast<T*>(device.allocate(size * sizeof(T))), Release{&device}),
        size_(size) {}
  /// A copy of a contiguous host array: a vector, a span or a Matrix.
  template <class Array>
  [[nodiscard]] static Buffer from(Device& device, const Array& host) {
    Buffer buffer(device, host.size());
    buffer.upload(host);
    return buffer;
  }

  [[nodiscard]] T* data() { return memory_.get(); }
  [[nodiscard]] const T* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Copy the whole host array to or from this one, starting at `offset` here.
  template <class Array>
  void upload(const Array& host, std::size_t offset = 0) {
    const T* from = host.data();
    if (host.size() > 0) device().copy_to_device(data() + offset, from, host.size() * sizeof(T));
  }
  template <class Array>
  void download(Array& host, std::size_t offset = 0) const {
    T* to = host.data();
    if (host.size() > 0) device().copy_to_host(to, data() + offset, host.size() * sizeof(T));
  }
  void set_zero() {
    if (size_ > 0) device().set_zero(data(), size_ * sizeof(T));
  }

 private:
  struct Release {
    Device* device;
    void operator()(T* memory) const noexcept { device->release(memory); }
  };
  [[nodiscard]] Device& device() const { return *memory_.get_deleter().device; }

  std::unique_ptr<T, Release> memory_{nullptr, Release{nullptr}};
  std::size_t size_ = 0;
};

}  // namespace morphvq::kernels
