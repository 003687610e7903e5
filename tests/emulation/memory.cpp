#include "emulation/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <cwchar>
#include <map>
#include <vector>

#include "emulation/gpu.hpp"

namespace morphvq::emulation {
namespace {

/// On each side of an allocation, and also its alignment.
constexpr std::size_t margin_bytes = 256;

struct Allocation {
  std::size_t bytes = 0;
  bool committed = false;
};

std::byte* const arena = static_cast<std::byte*>(
    mmap(nullptr, memory_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
std::size_t arena_used = 0;
std::map<const std::byte*, Allocation> allocations;
std::map<std::size_t, std::vector<std::byte*>> free_slots;  // By slot_bytes().

std::size_t slot_bytes(std::size_t bytes) { return std::bit_ceil(bytes + 2 * margin_bytes); }
std::size_t whole_words(std::size_t bytes) { return (bytes + 3) / 4 * 4; }

}  // namespace

void fill_with_poison(void* begin, std::size_t bytes) {
  static_assert(sizeof(wchar_t) == sizeof(poison));
  std::wmemset(static_cast<wchar_t*>(begin), poison, bytes / sizeof(poison));
}

bool holds_poison(const void* begin, std::size_t bytes) {
  const std::span words(static_cast<const std::uint32_t*>(begin), bytes / sizeof(poison));
  return std::ranges::all_of(words, [](std::uint32_t word) { return word == poison; });
}

MemoryAccess::MemoryAccess() { mprotect(arena, memory_bytes, PROT_READ | PROT_WRITE); }
MemoryAccess::~MemoryAccess() { mprotect(arena, memory_bytes, PROT_NONE); }

std::size_t unreserved_bytes() { return memory_bytes - arena_used; }

void* reserve_memory(std::size_t bytes) {
  if (bytes > memory_bytes) return nullptr;
  const std::size_t size = slot_bytes(bytes);
  std::vector<std::byte*>& slots = free_slots[size];
  if (slots.empty()) {
    if (size > unreserved_bytes()) return nullptr;
    slots.push_back(arena + arena_used);
    arena_used += size;
  }
  std::byte* begin = slots.back() + margin_bytes;
  slots.pop_back();
  allocations[begin] = {.bytes = bytes};
  return begin;
}

void commit_memory(void* allocation) {
  auto* begin = static_cast<std::byte*>(allocation);
  Allocation& entry = allocations.at(begin);
  entry.committed = true;
  fill_with_poison(begin - margin_bytes, whole_words(entry.bytes) + 2 * margin_bytes);
}

void free_memory(void* allocation) {
  require_device_memory(allocation, 1);
  auto* begin = static_cast<std::byte*>(allocation);
  const std::size_t bytes = allocations.at(begin).bytes;
  if (!holds_poison(begin - margin_bytes, margin_bytes) ||
      !holds_poison(begin + whole_words(bytes), margin_bytes)) {
    fault("a write outside an allocation of " + std::to_string(bytes) + " bytes");
  }
  fill_with_poison(begin, whole_words(bytes));
  allocations.erase(begin);
  free_slots[slot_bytes(bytes)].push_back(begin - margin_bytes);
}

void require_device_memory(const void* begin, std::size_t bytes) {
  if (bytes == 0) return;
  const auto* first = static_cast<const std::byte*>(begin);
  const auto after = allocations.upper_bound(first);
  if (after == allocations.begin()) fault("not device memory");
  const auto& [start, allocation] = *std::prev(after);
  if (first + bytes > start + allocation.bytes) fault("not within a live device allocation");
  if (!allocation.committed) fault("memory of another stream, which was not waited for");
}

void reject_host_pointers(std::span<const std::byte> argument) {
  static const auto page = static_cast<std::uintptr_t>(getpagesize());
  for (std::size_t at = 0; at + sizeof(void*) <= argument.size(); at += sizeof(void*)) {
    std::byte* word = nullptr;
    std::memcpy(&word, &argument[at], sizeof(word));
    const auto address = std::bit_cast<std::uintptr_t>(word);
    // Heaps and stacks lie this high. Pairs of ints seldom do, and then are hardly ever mapped.
    if (address >> 44 == 0 || address >> 48 != 0) continue;
    if (word >= arena && word < arena + memory_bytes) continue;
    if (msync(word - address % page, 1, MS_ASYNC) == 0) fault("a kernel was given host memory");
  }
}

}  // namespace morphvq::emulation
