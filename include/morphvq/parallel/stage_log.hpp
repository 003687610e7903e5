#pragma once
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "morphvq/parallel/communicator.hpp"
#include "morphvq/parallel/progress.hpp"

namespace morphvq {

struct StageTime {
  std::string stage;
  double seconds = 0;
  double peak_mib = 0;  ///< The most memory that any one rank had used by the stage's end.
  /// A rank's own work, which is the stage less its communication: least, mean and most over ranks.
  double min_seconds = 0;
  double mean_seconds = 0;
  double max_seconds = 0;
  double waiting_seconds = 0;        ///< For slower ranks; the mean over ranks.
  double communication_seconds = 0;  ///< In transfers; the mean over ranks.
  double bytes_sent = 0;             ///< By all ranks together.
  double max_bytes_sent = 0;         ///< By the rank that sent the most.
  double max_bytes_received = 0;
  double collectives = 0;  ///< Calls, in each of which all ranks meet.
  double cpu_seconds = 0;  ///< Of all threads of all ranks, even as they spin in a wait.
  /// As in Traffic: what the stage would take if each rank had one core, and messages were free.
  double critical_cpu_seconds = 0;
  double ranks = 0;
  double threads = 0;  ///< Of the root.

  static void fields(auto& self, auto&& visit) {
    visit("stage", self.stage);
    visit("seconds", self.seconds);
    visit("peak_mib", self.peak_mib);
    visit("min_seconds", self.min_seconds);
    visit("mean_seconds", self.mean_seconds);
    visit("max_seconds", self.max_seconds);
    visit("waiting_seconds", self.waiting_seconds);
    visit("communication_seconds", self.communication_seconds);
    visit("bytes_sent", self.bytes_sent);
    visit("max_bytes_sent", self.max_bytes_sent);
    visit("max_bytes_received", self.max_bytes_received);
    visit("collectives", self.collectives);
    visit("cpu_seconds", self.cpu_seconds);
    visit("critical_cpu_seconds", self.critical_cpu_seconds);
    visit("ranks", self.ranks);
    visit("threads", self.threads);
  }
};

/// Times a run's stages and tells the user of them on the root's standard error: a bar with the
/// time remaining on a terminal, plain lines in a batch log.
class StageLog {
 public:
  explicit StageLog(const Communicator& comm);

  /// Runs a stage on every rank, and waits for all. Its progress reports throw once the job is
  /// ending. Collective.
  void run(const std::string& stage, const std::function<void(const Progress&)>& work);
  /// Lists a stage that the settings leave out, so that every run's table has the same rows.
  void skip(const std::string& stage);

  /// One line, from the root.
  void say(std::string_view line) const;
  /// The same, after the name of the stage that is running.
  void remark(std::string_view words) const;
  void print_times() const;
  [[nodiscard]] const std::vector<StageTime>& times() const { return times_; }

 private:
  Communicator comm_;
  bool on_terminal_;
  std::string stage_;
  std::vector<StageTime> times_;
};

/// "42 s", "3 min 05 s" or "2 h 10 min".
[[nodiscard]] std::string format_duration(double seconds);

}  // namespace morphvq
