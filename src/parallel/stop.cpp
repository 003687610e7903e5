#include "morphvq/parallel/stop.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>

#include "rendezvous.hpp"

namespace morphvq {
namespace {

/// Well within the 30 s that Slurm leaves between SIGTERM and SIGKILL by default.
constexpr unsigned stop_grace_seconds = 10;

std::atomic<int> stop_signal = 0;
std::atomic<int> stop_deferrals = 0;
std::atomic<bool> reports_stop = false;

#define MORPHVQ_STOPPED(cause) "Stopped by " cause ". The same command resumes from the saved work."

const char* stop_message() {
  // clang-format off
  switch (stop_signal) {
    case SIGALRM: return MORPHVQ_STOPPED("the time limit");
    case SIGINT: return MORPHVQ_STOPPED("SIGINT");
    case SIGUSR1: return MORPHVQ_STOPPED("SIGUSR1");
    case SIGTERM: return MORPHVQ_STOPPED("SIGTERM");
    default: return MORPHVQ_STOPPED("a signal to another rank");
  }
  // clang-format on
}

/// Dying is as safe here as under SIGKILL, and loses only the work since the last checkpoint.
[[noreturn]] void exit_where_we_are() {
  if (reports_stop) {
    for (const char* text : {"\n", stop_message(), "\n"}) {
      if (::write(STDERR_FILENO, text, std::strlen(text)) < 0) break;
    }
  } else {
    ::sleep(1);  // The launcher ends the root once any rank is gone.
  }
  ::_exit(exit_stopped);
}

/// A repeated signal changes nothing, since both Slurm and mpirun may send one.
void request_stop(int signal) {
  int none = 0;
  if (stop_signal.compare_exchange_strong(none, signal)) {
    ::alarm(stop_grace_seconds);
  } else if (signal == SIGALRM) {
    exit_where_we_are();
  }
}

}  // namespace

const char* Stopped::what() const noexcept { return stop_message(); }

void accept_stop_requests(const Communicator& comm, std::optional<unsigned> limit_seconds) {
  reports_stop = comm.is_root();
  struct sigaction action {};
  action.sa_handler = request_stop;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1, SIGALRM})
    ::sigaction(signal, &action, nullptr);
  if (limit_seconds) ::alarm(*limit_seconds);
}

bool stop_is_requested() { return stop_signal != 0; }

StopDeferral::StopDeferral() { ++stop_deferrals; }

StopDeferral::~StopDeferral() { --stop_deferrals; }

void throw_if_job_is_ending() {
  if (stop_is_requested() && stop_deferrals == 0) throw Stopped();
  throw_if_failed_elsewhere();
}

}  // namespace morphvq
