#pragma once
#include <cstddef>

// Device memory. Callers hold the GPU's lock.
namespace morphvq::emulation {

inline constexpr std::size_t memory_bytes = std::size_t{4} << 30;

/// Addresses for an allocation, or null if memory is full. They may not be used until committed.
[[nodiscard]] void* reserve_memory(std::size_t bytes);
[[nodiscard]] std::size_t unreserved_bytes();

/// While one exists device memory can be touched. At other times that is a segmentation fault.
class MemoryAccess {
 public:
  MemoryAccess();
  MemoryAccess(const MemoryAccess&) = delete;
  MemoryAccess& operator=(const MemoryAccess&) = delete;
  ~MemoryAccess();
};

/// Both need a MemoryAccess, and poison the allocation. Its margins must stay so in between.
void commit_memory(void* allocation);
void free_memory(void* allocation);

}  // namespace morphvq::emulation
