#pragma once
#include <cstddef>
#include <functional>

#include "morphvq/parallel/communicator.hpp"
#include "morphvq/parallel/progress.hpp"

namespace morphvq {

/// Sets this rank's thread count; 0 shares the node's cores among its ranks. Collective.
void configure_threads(const Communicator& comm, int requested);
[[nodiscard]] int thread_count();

/// Calls body(0) … body(count − 1) on this rank's threads, and rethrows the exception of the lowest
/// item that failed. Kernels called from the body stay on its thread, unless there is one item.
/// Buffers may pass from the caller to the items and back, but not from one item to another.
void parallel_for(std::size_t count, const std::function<void(int)>& body);
void parallel_for(std::size_t count, const Progress& progress,
                  const std::function<void(int)>& body);

}  // namespace morphvq
