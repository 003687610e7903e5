#include "morphvq/pipeline/run_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <thread>

#include "morphvq/parallel/shared_errors.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds beat_interval{2000};
constexpr std::chrono::milliseconds lock_poll_interval{100};

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// What a lock file says.
struct LockNote {
  std::string host;
  long process = 0;
  long beat = 0;

  bool operator==(const LockNote&) const = default;
};

/// Opens the file afresh, since only that makes NFS look past its cache.
LockNote read_lock_note(const fs::path& file) {
  LockNote note;
  std::ifstream(file) >> note.host >> note.process >> note.beat;
  return note;
}

bool holds_within(std::chrono::milliseconds patience, const auto& condition) {
  for (auto polls = patience / lock_poll_interval; polls > 0; --polls) {
    if (condition()) return true;
    std::this_thread::sleep_for(lock_poll_interval);
  }
  return false;
}

[[noreturn]] void refuse_busy_folder(const fs::path& file) {
  const LockNote note = read_lock_note(file);
  throw InputError(fmt::format(
      "another job{} is writing to {}. Wait for it or end it, or choose another folder with -o. No "
      "files were changed.",
      note.host.empty() ? "" : fmt::format(" (process {} on {})", note.process, note.host),
      file.parent_path().string()));
}

[[noreturn]] void refuse_unwritable_folder(const fs::path& folder, const std::error_code& cause) {
  throw InputError(fmt::format("cannot write to the folder {}: {}. Choose another with -o.",
                               folder.string(), cause.message()));
}

class LockFile {
 public:
  explicit LockFile(fs::path file) : file_(std::move(file)) {}
  ~LockFile() { close_descriptor(); }
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;

  /// False while another holds it.
  bool try_lock() {
    close_descriptor();
    descriptor_ = ::open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) {
      refuse_unwritable_folder(file_.parent_path(), {errno, std::generic_category()});
    }
    // A plain F_SETLK would end as soon as this process closed any other descriptor of the file.
    struct flock whole {};
    whole.l_type = F_WRLCK;
    enforced_ = ::fcntl(descriptor_, F_OFD_SETLK, &whole) == 0;
    if (!enforced_ && (errno == EAGAIN || errno == EACCES)) return false;
    // The last holder may have removed the file between the two calls.
    struct stat opened {};
    struct stat named {};
    return ::fstat(descriptor_, &opened) == 0 && ::stat(file_.c_str(), &named) == 0 &&
           opened.st_ino == named.st_ino;
  }

  /// Whether the file system has locks at all.
  [[nodiscard]] bool is_enforced() const { return enforced_; }

  /// A failure is left for the writers of results to report.
  void write(const LockNote& note) const {
    const std::string text = fmt::format("{} {} {}\n", note.host, note.process, note.beat);
    if (::pwrite(descriptor_, text.data(), text.size(), 0) > 0) ::fdatasync(descriptor_);
  }

 private:
  void close_descriptor() const {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  fs::path file_;
  int descriptor_ = -1;
  bool enforced_ = false;
};

}  // namespace

class RunLock::Holder {
 public:
  explicit Holder(const fs::path& folder) : path_(folder / ".lock"), file_(path_) {
    std::error_code failure;
    fs::create_directories(folder, failure);
    if (failure) refuse_unwritable_folder(folder, failure);
    // The ranks of a killed mpirun take a moment to notice.
    if (!holds_within(beat_interval, [&] { return file_.try_lock(); }) || beats_elsewhere()) {
      refuse_busy_folder(path_);
    }
    heart_ = std::jthread([this](const std::stop_token& stop) { beat_until(stop); });
  }

  ~Holder() {
    heart_ = {};
    ::unlink(path_.c_str());
  }
  Holder(const Holder&) = delete;
  Holder& operator=(const Holder&) = delete;

 private:
  [[nodiscard]] bool beats_elsewhere() const {
    const LockNote found = read_lock_note(path_);
    if (found.host.empty() || (file_.is_enforced() && found.host == host_name())) return false;
    return holds_within(4 * beat_interval, [&] { return read_lock_note(path_) != found; });
  }

  void beat_until(const std::stop_token& stop) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    for (LockNote note{host_name(), getpid()}; !stop.stop_requested(); ++note.beat) {
      file_.write(note);
      sleeper.wait_for(lock, stop, beat_interval, [] { return false; });
    }
  }

  fs::path path_;
  LockFile file_;
  std::jthread heart_;
};

RunLock::RunLock(const Communicator& comm, const fs::path& folder) {
  share_input_errors(comm, [&] {
    if (comm.is_root()) holder_ = std::make_unique<Holder>(folder);
  });
}

RunLock::~RunLock() = default;

}  // namespace morphvq
