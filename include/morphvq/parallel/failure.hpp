#pragma once
#include <exception>

#include "morphvq/parallel/communicator.hpp"

// Before every collective the ranks meet and say whether they are well. A rank that has failed
// goes to that meeting instead of its next collective, so the others unwind and do not hang.
namespace morphvq {

inline constexpr int exit_bad_input = 2;

/// Thrown by collectives, and by parallel loops, once another rank has called end_job().
class FailedElsewhere : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "another rank has failed"; }
};

/// Every rank calls this with the exception that ended its work, whenever that happens. One of them
/// prints its message, and all return the same exit status: 2 for an InputError, exit_stopped for
/// Stopped and otherwise 1. If some rank does not come within seconds, the job is aborted.
[[nodiscard]] int end_job(const Communicator& comm, const std::exception& cause);

}  // namespace morphvq
