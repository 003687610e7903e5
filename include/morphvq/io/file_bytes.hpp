#pragma once
#include <filesystem>
#include <string>

namespace morphvq {

/// The whole of a file of up to 16 GiB. Throws InputError, naming the file, if it cannot be read.
[[nodiscard]] std::string read_bytes(const std::filesystem::path& file);

}  // namespace morphvq
