#include "morphvq/parallel/stage_log.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <mutex>

#include "morphvq/parallel/peak_memory.hpp"
#include "morphvq/parallel/stop.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/parallel/traffic.hpp"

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

/// With the copies that this process has forked.
double cpu_seconds() {
  double seconds = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
      seconds += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
    }
  }
  return seconds;
}

/// One rank's part in a stage.
struct RankEffort {
  double working_seconds;
  double cpu_seconds;
  double peak_mib;
  Traffic traffic;
};

RankEffort effort_since(const Traffic& before, double cpu_before, double seconds) {
  const Traffic now = traffic_so_far();
  const Traffic added{now.waiting_seconds - before.waiting_seconds,
                      now.transfer_seconds - before.transfer_seconds,
                      now.bytes_sent - before.bytes_sent,
                      now.bytes_received - before.bytes_received,
                      now.collectives - before.collectives,
                      now.critical_cpu_seconds - before.critical_cpu_seconds};
  return {seconds - added.waiting_seconds - added.transfer_seconds, cpu_seconds() - cpu_before,
          peak_mib(), added};
}

StageTime summed_up(const std::string& stage, double seconds,
                    const std::vector<RankEffort>& efforts) {
  const auto ranks = static_cast<double>(efforts.size());
  StageTime time{.stage = stage, .seconds = seconds, .min_seconds = seconds};
  for (const RankEffort& effort : efforts) {
    time.peak_mib = std::max(time.peak_mib, effort.peak_mib);
    time.min_seconds = std::min(time.min_seconds, effort.working_seconds);
    time.mean_seconds += effort.working_seconds / ranks;
    time.max_seconds = std::max(time.max_seconds, effort.working_seconds);
    time.waiting_seconds += effort.traffic.waiting_seconds / ranks;
    time.communication_seconds += effort.traffic.transfer_seconds / ranks;
    time.bytes_sent += effort.traffic.bytes_sent;
    time.max_bytes_sent = std::max(time.max_bytes_sent, effort.traffic.bytes_sent);
    time.max_bytes_received = std::max(time.max_bytes_received, effort.traffic.bytes_received);
    time.cpu_seconds += effort.cpu_seconds;
  }
  time.collectives = efforts.front().traffic.collectives;
  time.critical_cpu_seconds = efforts.front().traffic.critical_cpu_seconds;
  time.ranks = ranks;
  time.threads = thread_count();
  return time;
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
    const bool due =
        on_terminal_ ? last_shown_ == 0 || now > last_shown_ + 0.1 : now > last_shown_ + 30;
    if (share <= 0 || !due) return;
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
  const Traffic before = traffic_so_far();
  const double cpu_before = cpu_seconds();
  stage_ = stage;
  try {
    throw_if_job_is_ending();
    work([&](double share) {
      if (comm_.is_root()) display.show(share);
      if (share < 1) throw_if_job_is_ending();
    });
    malloc_trim(0);  // Or the heap would keep the largest stage's memory to the end.
    comm_.barrier();
  } catch (...) {
    display.clear();
    throw;
  }
  display.clear();
  const double seconds = display.seconds();
  const RankEffort mine = effort_since(before, cpu_before, seconds);
  times_.push_back(summed_up(stage, seconds, comm_.gather_all(mine)));
  remark("done in " + format_duration(seconds));
}

void StageLog::skip(const std::string& stage) {
  times_.push_back(summed_up(stage, 0, std::vector<RankEffort>(comm_.size())));
}

void StageLog::say(std::string_view line) const {
  if (comm_.is_root()) fmt::print(stderr, "{}\n", line);
}

void StageLog::remark(std::string_view words) const {
  say(fmt::format("{}{:<11}{}", on_terminal_ ? "\r\x1b[K" : "", stage_, words));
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
