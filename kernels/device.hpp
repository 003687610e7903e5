#pragma once
#include <cstddef>
#include <span>
#include <string>

namespace morphvq::kernels {

class MapKernels;
class NetworkKernels;

/// A row-major matrix in a device's memory, or its transpose.
struct Operand {
  const float* data = nullptr;
  int stride = 0;  ///< Floats from one stored row to the next.
  bool transposed = false;

  [[nodiscard]] Operand transpose() const { return {data, stride, !transposed}; }
};

/// C = A B, or C += A B. A: (rows, depth) and B: (depth, columns), after any transposition.
struct Gemm {
  int rows = 0;
  int columns = 0;
  int depth = 0;
  Operand a;
  Operand b;
  float* c = nullptr;
  int c_stride = 0;
  bool accumulate = false;
};

/// Where kernels run and their arrays live. Algorithms are written once over this interface: they
/// hold Buffers, pass their pointers to kernels, and never read through them.
///
/// Any thread may call. Its calls take effect in order, and have finished when its copy_to_host()
/// returns. Results do not depend on the number of threads.
class Device {
 public:
  virtual ~Device() = default;

  /// For people: "CPU (AVX2)".
  [[nodiscard]] virtual std::string name() const = 0;

  /// Bytes that this process may still allocate. Other programs can change that at any time.
  [[nodiscard]] virtual std::size_t free_memory() = 0;

  [[nodiscard]] virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  virtual void copy_to_device(void* to, const void* from, std::size_t bytes) = 0;
  virtual void copy_to_host(void* to, const void* from, std::size_t bytes) = 0;
  virtual void set_zero(void* memory, std::size_t bytes) = 0;

  virtual void gemm(const Gemm& product) = 0;

  /// Replaces a symmetric matrix by its eigenvectors, in the order of the rising `values`. Both are
  /// host memory, since ranks exchange them. The matrix is column-major, and its lower triangle
  /// counts. False if it is not finite or the solver did not converge.
  [[nodiscard]] virtual bool symmetric_eigen(std::span<double> matrix,
                                             std::span<double> values) = 0;

  [[nodiscard]] virtual MapKernels& maps() = 0;
  [[nodiscard]] virtual NetworkKernels& network() = 0;

  /// Its memory is not the host's, so arrays that are used again are worth keeping there.
  [[nodiscard]] virtual bool has_own_memory() const { return false; }
};

}  // namespace morphvq::kernels
