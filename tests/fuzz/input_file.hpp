#pragma once
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

#include "support/scratch_folder.hpp"

namespace morphvq {

/// The fuzzer's bytes as a file that ends in `extension`, for readers that take a path.
inline std::filesystem::path fuzzed_file(const std::uint8_t* data, std::size_t size,
                                         const std::string& extension) {
  static const ScratchFolder folder;
  std::filesystem::remove(folder /
                          ("input" + extension));  // Truncating it would wait for the disk.
  return folder.write("input" + extension, {reinterpret_cast<const char*>(data), size});
}

}  // namespace morphvq
