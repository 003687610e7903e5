#pragma once
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>

#include "morphvq/parallel/communicator.hpp"

// One file that all ranks write at once, each its own bytes.
namespace morphvq {

/// Puts bytes at an offset of the file. Any thread may call it. Throws std::system_error.
using WriteAt = std::function<void(std::uint64_t offset, std::span<const std::byte>)>;

/// write_atomically() for all ranks together. Each calls `lay_out`, in which the root makes the
/// file at its full size and closes it, and then each calls `fill`. Collective.
void write_jointly(const Communicator& comm, const std::filesystem::path& file,
                   const std::function<void(const std::filesystem::path& aside)>& lay_out,
                   const std::function<void(const WriteAt&)>& fill);

/// The same for a file that starts as `size` zeros.
void write_jointly(const Communicator& comm, const std::filesystem::path& file, std::uint64_t size,
                   const std::function<void(const WriteAt&)>& fill);

}  // namespace morphvq
