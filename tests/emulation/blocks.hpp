#pragma once
#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <functional>

// The threads of a block are fibers, which give way to each other only at barriers and warp
// exchanges. Their order changes at each barrier, and that of the blocks at each launch.
namespace morphvq::emulation {

inline constexpr int warp_lanes = 32;
inline constexpr int max_block_threads = 1024;
inline constexpr std::size_t max_shared_bytes = 163 << 10;

/// Of the running thread.
struct Position {
  uint3 thread;
  uint3 block;
  dim3 block_size;
  dim3 grid_size;
  int lane = 0;
};
inline Position position;

/// One launch's dynamic shared memory, and room to notice writes beyond it.
alignas(16) inline std::byte shared_arena[max_shared_bytes + 1024];

void run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread);

/// Waits for the block's other live threads, which must come to the same line.
void block_barrier(int line);

struct Exchanged {
  std::uint64_t value = 0;  ///< The source lane's, or poison if that took no part.
  unsigned ballot = 0;      ///< The lanes whose values were not 0.
};
/// Waits for the live lanes of `mask`.
Exchanged warp_exchange(unsigned mask, std::uint64_t value, int source_lane);

}  // namespace morphvq::emulation
