#pragma once
#include <cstddef>
#include <vector>

#include "kernels/buffer.hpp"
#include "kernels/network_kernels.hpp"

namespace morphvq {

/// A matrix in a device's memory, as one side of a product.
struct Factor {
  kernels::Operand operand;
  int rows = 0;
  int columns = 0;

  [[nodiscard]] Factor transpose() const { return {operand.transpose(), columns, rows}; }
};

/// Contiguous and row-major, in memory that something else owns. Features are
/// (points · feature_planes, channels).
struct DeviceMatrix {
  float* data = nullptr;
  int rows = 0;
  int columns = 0;

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(rows) * columns; }
  [[nodiscard]] DeviceMatrix middle_rows(int first, int count) const {
    return {data + static_cast<std::size_t>(first) * columns, count, columns};
  }
  // NOLINTNEXTLINE(google-explicit-constructor): any matrix is a factor, as a vector is a span.
  operator Factor() const { return {{data, columns}, rows, columns}; }
  [[nodiscard]] Factor transpose() const { return Factor(*this).transpose(); }
};

/// One thread's stack of device arrays. A step asks for the same arrays as the step before, so
/// after the first few it allocates nothing.
class Workspace {
 public:
  explicit Workspace(kernels::Device& device) : device_(&device) {}

  /// Arrays taken during a scope's life are handed out again after it.
  class Scope {
   public:
    explicit Scope(Workspace& work) : work_(work), used_(work.used_) {}
    ~Scope() { work_.used_ = used_; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Workspace& work_;
    std::size_t used_;
  };

  [[nodiscard]] kernels::Device& device() const { return *device_; }
  [[nodiscard]] kernels::NetworkKernels& kernels() const { return device_->network(); }
  /// Of all the arrays that it holds.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Uninitialised.
  [[nodiscard]] float* floats(std::size_t count);
  [[nodiscard]] DeviceMatrix matrix(int rows, int columns);
  [[nodiscard]] DeviceMatrix zeros(int rows, int columns);

  /// A copy of a contiguous host array.
  template <class Array, class T = typename Array::value_type>
  [[nodiscard]] T* upload(const Array& host) {
    const std::size_t bytes = host.size() * sizeof(T);
    void* copy = take(bytes);
    if (bytes > 0) device_->copy_to_device(copy, host.data(), bytes);
    return static_cast<T*>(copy);
  }
  template <class HostMatrix>
  [[nodiscard]] DeviceMatrix upload_matrix(const HostMatrix& host) {
    return {upload(host), static_cast<int>(host.rows()), static_cast<int>(host.cols())};
  }
  template <class HostMatrix>
  [[nodiscard]] HostMatrix download(const DeviceMatrix& A) const {
    HostMatrix host(A.rows, A.columns);
    device_->copy_to_host(host.data(), A.data, A.size() * sizeof(float));
    return host;
  }

  [[nodiscard]] DeviceMatrix product(const Factor& A, const Factor& B);
  /// C += A B.
  void add_product(const Factor& A, const Factor& B, const DeviceMatrix& C) const;
  [[nodiscard]] DeviceMatrix negated(const DeviceMatrix& A);

 private:
  [[nodiscard]] void* take(std::size_t bytes);

  kernels::Device* device_;
  std::vector<kernels::Buffer<std::byte>> arrays_;
  std::size_t used_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace morphvq
