#pragma once
#include <exception>
#include <optional>

#include "morphvq/parallel/communicator.hpp"

// Ending a job early at the request of a user or a batch system.
namespace morphvq {

/// EX_TEMPFAIL of sysexits.h: nothing is wrong, and the same command will go on.
inline constexpr int exit_stopped = 75;

class Stopped : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override;
};

/// From now on SIGTERM, SIGINT, SIGUSR1 and the end of the time limit request a stop. A process
/// that has found no good place to stop ten seconds later exits where it is.
void accept_stop_requests(const Communicator& comm, std::optional<unsigned> limit_seconds);

[[nodiscard]] bool stop_is_requested();

/// While one of these lives, a stop is left to the loop that holds it, which saves its state first.
class StopDeferral {
 public:
  StopDeferral();
  ~StopDeferral();
  StopDeferral(const StopDeferral&) = delete;
  StopDeferral& operator=(const StopDeferral&) = delete;
};

/// Throws Stopped if that is requested and not deferred, or FailedElsewhere if another rank waits
/// to end the job. Cheap, not collective, and for any thread.
void throw_if_job_is_ending();

}  // namespace morphvq
