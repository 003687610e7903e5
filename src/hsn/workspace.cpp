#include "morphvq/hsn/workspace.hpp"

namespace morphvq {

void* Workspace::take(std::size_t bytes) {
  if (used_ == arrays_.size()) arrays_.emplace_back();
  kernels::Buffer<std::byte>& array = arrays_[used_++];
  if (const std::size_t held = array.size(); held < bytes) {
    // Shapes differ a little in their numbers of edges.
    array = kernels::Buffer<std::byte>(*device_, bytes + bytes / 16);
    bytes_ += array.size() - held;
  }
  return array.data();
}

float* Workspace::floats(std::size_t count) {
  return static_cast<float*>(take(count * sizeof(float)));
}

DeviceMatrix Workspace::matrix(int rows, int columns) {
  return {floats(static_cast<std::size_t>(rows) * columns), rows, columns};
}

DeviceMatrix Workspace::zeros(int rows, int columns) {
  const DeviceMatrix A = matrix(rows, columns);
  device_->set_zero(A.data, A.size() * sizeof(float));
  return A;
}

DeviceMatrix Workspace::product(const Factor& A, const Factor& B) {
  const DeviceMatrix C = matrix(A.rows, B.columns);
  device_->gemm({A.rows, B.columns, A.columns, A.operand, B.operand, C.data, C.columns, false});
  return C;
}

void Workspace::add_product(const Factor& A, const Factor& B, const DeviceMatrix& C) const {
  device_->gemm({A.rows, B.columns, A.columns, A.operand, B.operand, C.data, C.columns, true});
}

DeviceMatrix Workspace::negated(const DeviceMatrix& A) {
  const DeviceMatrix negative = zeros(A.rows, A.columns);
  kernels().add_scaled(A.size(), -1, A.data, negative.data);
  return negative;
}

}  // namespace morphvq
