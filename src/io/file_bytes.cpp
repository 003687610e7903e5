#include "morphvq/io/file_bytes.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "morphvq/base/error.hpp"

namespace morphvq {

std::string read_bytes(const std::filesystem::path& file, std::uintmax_t max_gibibytes) {
  const auto unreadable = [&](const std::error_code& cause) {
    return InputError(fmt::format("{}: cannot be read ({}). Check the path and its permissions.",
                                  file.string(), cause.message()));
  };
  std::error_code error;
  if (std::filesystem::is_directory(file, error)) {
    throw InputError(fmt::format("{}: this is a folder. Name a file in it.", file.string()));
  }
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) throw unreadable(error);
  if (size > max_gibibytes << 30U) {
    throw InputError(fmt::format("{}: larger than the limit of {} GiB. Save a smaller version.",
                                 file.string(), max_gibibytes));
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw unreadable({errno, std::generic_category()});
  std::string bytes(size, '\0');
  if (!stream.read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw unreadable(std::make_error_code(std::errc::io_error));
  }
  return bytes;
}

}  // namespace morphvq
