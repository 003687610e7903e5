#include "morphvq/io/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace morphvq {
namespace {

/// Returns 0 once the content is on the disk, or else the cause.
int sync_to_disk(const std::filesystem::path& file) {
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const int cause = ::fsync(descriptor) == 0 ? 0 : errno;
  ::close(descriptor);
  return cause;
}

}  // namespace

void fail_to_write(const std::filesystem::path& file, int cause) {
  throw std::system_error(
      cause, std::generic_category(),
      fmt::format("cannot write {} (check free space and permissions)", file.string()));
}

std::filesystem::path aside_of(const std::filesystem::path& file) {
  return file.parent_path() / fmt::format(".{}.partial", file.filename().string());
}

void write_atomically(const std::filesystem::path& file,
                      const std::function<void(const std::filesystem::path& aside)>& write) {
  std::error_code error;
  if (file.has_parent_path()) std::filesystem::create_directories(file.parent_path(), error);
  if (error) fail_to_write(file, error.value());
  const std::filesystem::path aside = aside_of(file);
  try {
    write(aside);
    if (const int cause = sync_to_disk(aside); cause != 0) fail_to_write(file, cause);
    std::filesystem::rename(aside, file, error);
    if (error) fail_to_write(file, error.value());
  } catch (...) {
    std::filesystem::remove(aside, error);
    throw;
  }
}

void write_text(const std::filesystem::path& file, std::string_view text) {
  write_atomically(file, [&](const std::filesystem::path& aside) {
    std::ofstream stream(aside, std::ios::binary);
    if (stream << text) stream.close();
    if (!stream) fail_to_write(file, errno);
  });
}

}  // namespace morphvq
