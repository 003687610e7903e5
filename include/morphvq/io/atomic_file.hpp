#pragma once
#include <filesystem>
#include <functional>
#include <string_view>

namespace morphvq {

/// Has `write` fill a hidden file beside `file`, syncs it and renames it, so that a killed writer
/// or a full disk never leaves half a file under the real name. Makes missing folders. If anything
/// throws, an earlier `file` stays as it was. A file has one writer at a time.
void write_atomically(const std::filesystem::path& file,
                      const std::function<void(const std::filesystem::path& aside)>& write);

/// That hidden file: always the same, so that the next attempt replaces what a killed writer left.
[[nodiscard]] std::filesystem::path aside_of(const std::filesystem::path& file);

/// Throws the std::system_error for a write that failed with this errno.
[[noreturn]] void fail_to_write(const std::filesystem::path& file, int cause);

/// Writes these bytes, atomically.
void write_text(const std::filesystem::path& file, std::string_view text);

}  // namespace morphvq
