#include "morphvq/parallel/failure.hpp"

#include <fmt/format.h>
#include <mpi.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <new>
#include <thread>

#include "morphvq/base/error.hpp"
#include "morphvq/parallel/stop.hpp"
#include "rendezvous.hpp"

namespace morphvq {
namespace {

using namespace std::chrono_literals;
using FailureClock = std::chrono::steady_clock;

constexpr int notice_tag = 1;

/// What a rank brings to a meeting. The least wins: errors before stops, then the lowest rank.
using Ballot = std::int64_t;
constexpr Ballot all_is_well = std::numeric_limits<Ballot>::max();
constexpr Ballot status_range = 256;

/// Of the last meeting, and there is none after a failure: the least ballot, and the least -work.
std::array<std::int64_t, 2> outcome{all_is_well, 0};
const Ballot& verdict = outcome[0];
thread_local bool hears_notices = false;

int exit_status_for(const std::exception& cause) {
  if (dynamic_cast<const Stopped*>(&cause) != nullptr) return exit_stopped;
  return dynamic_cast<const InputError*>(&cause) != nullptr ? exit_bad_input : EXIT_FAILURE;
}

Ballot ballot_for(const Communicator& comm, const std::exception& cause) {
  if (dynamic_cast<const FailedElsewhere*>(&cause) != nullptr) return all_is_well;
  const int status = exit_status_for(cause);
  return (comm.rank() + (status == exit_stopped ? comm.size() : 0)) * status_range + status;
}

void print_cause(const std::exception& cause) {
  if (dynamic_cast<const std::bad_alloc*>(&cause) != nullptr) {
    fmt::print(stderr, "error: out of memory. Use more nodes, or fewer ranks on each.\n");
  } else {
    fmt::print(stderr, "{}{}\n",
               exit_status_for(cause) == exit_stopped ? "" : "error: ", cause.what());
  }
}

/// Not MPI_Allreduce, which can neither be given up on nor match one that can.
MPI_Request start_meeting(Ballot ballot, std::int64_t work = 0) {
  outcome = {ballot, -work};
  MPI_Request meeting = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, outcome.data(), 2, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD, &meeting);
  return meeting;  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): the caller waits.
}

bool ends_within(MPI_Request& request, FailureClock::duration patience) {
  const auto deadline = FailureClock::now() + patience;
  while (true) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0 || FailureClock::now() > deadline) return done != 0;
    std::this_thread::sleep_for(1ms);
  }
}

bool has_notice_from(int rank) {
  int found = 0;
  MPI_Iprobe(rank, notice_tag, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  return found != 0;
}

bool has_notice_from_below(const Communicator& comm) {
  for (int rank = 0; rank < comm.rank(); ++rank) {
    if (has_notice_from(rank)) return true;
  }
  return false;
}

/// Calls the ranks that are deep in work of their own. Each gets one, the sender too.
std::vector<MPI_Request> send_notices(const Communicator& comm) {
  std::vector<MPI_Request> sent(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) {
    MPI_Isend(nullptr, 0, MPI_BYTE, rank, notice_tag, MPI_COMM_WORLD, &sent[rank]);
  }
  return sent;
}

/// MPI may not end with messages under way.
void clear_notices(std::vector<MPI_Request>& sent) {
  int senders = sent.empty() ? 0 : 1;
  MPI_Allreduce(MPI_IN_PLACE, &senders, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  for (; senders > 0; --senders) {
    MPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, notice_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Waitall(static_cast<int>(sent.size()), sent.data(), MPI_STATUSES_IGNORE);
}

/// Returns the notices that it took to bring the others to the meeting.
std::vector<MPI_Request> call_meeting(const Communicator& comm, const std::exception& cause) {
  constexpr auto patience = 12s;  // Longer than the grace of a stop, which ends in its own way.
  MPI_Request meeting = start_meeting(ballot_for(comm, cause));
  if (ends_within(meeting, 200ms)) return {};
  std::vector<MPI_Request> sent;
  if (!has_notice_from(MPI_ANY_SOURCE)) sent = send_notices(comm);
  if (ends_within(meeting, patience)) return sent;
  // The lowest of the senders speaks for all, and the rest give it time to.
  if (!sent.empty() && !has_notice_from_below(comm)) {
    print_cause(cause);
  } else if (ends_within(meeting, patience)) {
    return sent;
  }
  comm.abort(exit_status_for(cause));
}

}  // namespace

void listen_for_failures() { hears_notices = Communicator::world().size() > 1; }

std::int64_t meet_other_ranks(std::int64_t work) {
  if (verdict == all_is_well) {
    MPI_Request meeting = start_meeting(all_is_well, work);
    MPI_Wait(&meeting, MPI_STATUS_IGNORE);  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
  }
  if (verdict != all_is_well) throw FailedElsewhere();
  return -outcome[1];
}

void throw_if_failed_elsewhere() {
  if (!hears_notices) return;
  static FailureClock::time_point next_look;
  if (FailureClock::now() < next_look) return;
  next_look = FailureClock::now() + 50ms;
  // A probe reads the network only after it has looked, so a second one sees what the first let in.
  for (int probe = 0; probe < 2; ++probe) {
    if (has_notice_from(MPI_ANY_SOURCE)) throw FailedElsewhere();
  }
}

int end_job(const Communicator& comm, const std::exception& cause) {
  if (comm.size() == 1) {
    print_cause(cause);
    return exit_status_for(cause);
  }
  std::vector<MPI_Request> sent;
  if (verdict == all_is_well) sent = call_meeting(comm, cause);
  clear_notices(sent);
  if (verdict == ballot_for(comm, cause)) print_cause(cause);
  return static_cast<int>(verdict % status_range);
}

}  // namespace morphvq
