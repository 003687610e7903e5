#include "morphvq/parallel/stage_log.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <mutex>

namespace morphvq {
namespace {

bool writes_to_terminal() {
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return isatty(STDERR_FILENO) != 0;
  // mpirun, the root's parent, passes standard error on through a pipe: ask where its own goes.
  std::error_code unknown;
  const std::string target =
      std::filesystem::read_symlink(fmt::format("/proc/{}/fd/2", getppid()), unknown);
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
}

double peak_mib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

class StageDisplay {
 public:
  StageDisplay(std::string_view stage, bool on_terminal)
      : stage_(stage), on_terminal_(on_terminal) {}

  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  void show(double share) {
    constexpr int bar_width = 30;
    const std::scoped_lock lock(mutex_);
    const double now = seconds();
    if (share <= 0 || now - last_shown_ < (on_terminal_ ? 0.1 : 30)) return;
    last_shown_ = now;
    const std::string status =
        fmt::format("{:3.0f}%, {} left", 100 * share, format_duration(now * (1 - share) / share));
    if (on_terminal_) {
      const std::string bar(static_cast<std::size_t>(share * bar_width), '#');
      fmt::print(stderr, "\r{:<11}[{:.<{}}] {}\x1b[K", stage_, bar, bar_width, status);
    } else {
      fmt::print(stderr, "{:<11}{}\n", stage_, status);
    }
  }

  void clear() const {
    if (on_terminal_ && last_shown_ > 0) fmt::print(stderr, "\r\x1b[K");
  }

 private:
  std::string_view stage_;
  bool on_terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double last_shown_ = 0;
  std::mutex mutex_;
};

}  // namespace

std::string format_duration(double seconds) {
  const auto whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

StageLog::StageLog(const Communicator& comm)
    : comm_(comm), on_terminal_(comm.is_root() && writes_to_terminal()) {}

void StageLog::run(const std::string& stage, const std::function<void(const Progress&)>& work) {
  StageDisplay display(stage, on_terminal_);
  try {
    work([&](double share) {
      if (comm_.is_root()) display.show(share);
    });
  } catch (...) {
    display.clear();
    throw;
  }
  const double peak = comm_.max(peak_mib());
  times_.push_back({stage, display.seconds(), peak});
  display.clear();
  say(fmt::format("{:<11}done in {}", stage, format_duration(display.seconds())));
}

void StageLog::skip(const std::string& stage) { times_.push_back({.stage = stage}); }

void StageLog::say(std::string_view line) const {
  if (comm_.is_root()) fmt::print(stderr, "{}\n", line);
}

void StageLog::print_times() const {
  double total = 0;
  for (const StageTime& time : times_) total += time.seconds;
  say(fmt::format("\n{:<11}{:>9}{:>8}", "stage", "seconds", "share"));
  for (const StageTime& time : times_) {
    say(fmt::format("{:<11}{:9.1f}{:7.0f}%", time.stage, time.seconds, 100 * time.seconds / total));
  }
  say(fmt::format("{:<11}{:9.1f}\n", "total", total));
}

}  // namespace morphvq
