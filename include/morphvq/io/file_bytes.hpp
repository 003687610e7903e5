#pragma once
#include <filesystem>
#include <string>

namespace morphvq {

/// The whole of a file. Throws InputError, naming the file, if it is too large or cannot be read.
[[nodiscard]] std::string read_bytes(const std::filesystem::path& file,
                                     std::uintmax_t max_gibibytes = 16);

}  // namespace morphvq
