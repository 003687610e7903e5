#pragma once
#include <sys/types.h>

#include <string>

#include "program.hpp"

namespace morphvq {

/// The program at work on a terminal of its own, where it shows every stage's progress.
class RunningJob {
 public:
  RunningJob(const std::filesystem::path& folder, const std::string& arguments, int ranks = 1);
  /// Ends a job that is still running.
  ~RunningJob();
  RunningJob(const RunningJob&) = delete;
  RunningJob& operator=(const RunningJob&) = delete;

  /// Reads its output as far as these words. False if it ended without them.
  [[nodiscard]] bool reaches(const std::string& words);
  /// mpirun if there are several ranks.
  [[nodiscard]] pid_t process() const { return process_; }
  [[nodiscard]] pid_t process_of_rank(int rank) const;
  /// Waits for the end. A death by signal gives the status 128 + its number.
  Outcome finish();

 private:
  bool read_more();

  ScratchFolder notes_;
  pid_t process_ = 0;
  int terminal_ = -1;
  std::string output_;
};

}  // namespace morphvq
