#include "morphvq/io/joint_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "morphvq/io/atomic_file.hpp"

namespace morphvq {
namespace {

/// Opened for writing alone, and never lengthened: a client of NFS may otherwise send back whole
/// pages, with what it believes of the other ranks' bytes in them.
class OpenFile {
 public:
  explicit OpenFile(std::filesystem::path file)
      : file_(std::move(file)), descriptor_(::open(file_.c_str(), O_WRONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail_to_write(file_, errno);
  }
  ~OpenFile() { ::close(descriptor_); }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  void write(std::uint64_t offset, std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
      const ssize_t count =
          ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) fail_to_write(file_, errno);
      offset += count;
      bytes = bytes.subspan(count);
    }
  }

  /// The root's own sync does not reach what other nodes have cached.
  void sync() const {
    if (::fsync(descriptor_) != 0) fail_to_write(file_, errno);
  }

 private:
  std::filesystem::path file_;
  int descriptor_;
};

}  // namespace

void write_jointly(const Communicator& comm, const std::filesystem::path& file,
                   const std::function<void(const std::filesystem::path& aside)>& lay_out,
                   const std::function<void(const WriteAt&)>& fill) {
  const auto take_part = [&](const std::filesystem::path& aside) {
    lay_out(aside);
    comm.barrier();
    const OpenFile open(aside);
    fill(
        [&](std::uint64_t offset, std::span<const std::byte> bytes) { open.write(offset, bytes); });
    open.sync();
    comm.barrier();
  };
  if (comm.is_root()) {
    write_atomically(file, take_part);
  } else {
    take_part(aside_of(file));
  }
  comm.barrier();
}

void write_jointly(const Communicator& comm, const std::filesystem::path& file, std::uint64_t size,
                   const std::function<void(const WriteAt&)>& fill) {
  const auto make_blank = [&](const std::filesystem::path& aside) {
    if (!comm.is_root()) return;
    if (!std::ofstream(aside)) fail_to_write(file, errno);
    std::error_code error;
    std::filesystem::resize_file(aside, size, error);
    if (error) fail_to_write(file, error.value());
  };
  write_jointly(comm, file, make_blank, fill);
}

}  // namespace morphvq
