#pragma once
#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

// An emulated GPU, made as unforgiving as CUDA's rules allow. A stream's work is put off until the
// host waits for that stream, and device memory is out of the host's reach.
namespace morphvq::emulation {

/// Reports a broken rule and aborts.
[[noreturn]] void fault(const std::string& message);

/// A NaN as a float and, twice over, as a double; a wild index as an int.
inline constexpr std::uint32_t poison = 0x7FFA5A5A;
void fill_with_poison(void* begin, std::size_t bytes);
[[nodiscard]] bool holds_poison(const void* begin, std::size_t bytes);

/// Runs `work`, with device memory in reach, when the host next waits for the stream.
void enqueue(cudaStream_t stream, std::function<void()> work);

/// Faults unless the bytes lie within one live allocation. For use in queued work.
void require_device_memory(const void* begin, std::size_t bytes);

/// The same for a column-major matrix.
template <class T>
void require_device_matrix(const T* matrix, std::size_t rows, std::size_t columns, int stride) {
  if (rows * columns > 0)
    require_device_memory(matrix, ((columns - 1) * stride + rows) * sizeof(T));
}

/// Faults if one of the words of a kernel's argument is an address in host memory.
void reject_host_pointers(std::span<const std::byte> argument);

/// Queues `thread` to run once for each thread of the grid, or refuses as an A100 would.
[[nodiscard]] cudaError_t launch_grid(const cudaLaunchConfig_t& config, const void* kernel,
                                      std::function<void()> thread);

/// The emulated node. Tests may change it.
struct Machine {
  int driver_version = CUDART_VERSION;
  int gpus = 2;
  bool has_crashed = false;  ///< Every wait reports an illegal address.
  int launches_to_lose = 0;  ///< The next so many kernels do nothing, and report success.
};
inline Machine machine;

}  // namespace morphvq::emulation
