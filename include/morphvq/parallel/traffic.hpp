#pragma once

namespace morphvq {

struct Traffic {
  double waiting_seconds = 0;   ///< For the slowest rank to reach a collective.
  double transfer_seconds = 0;  ///< In the collectives themselves.
  double bytes_sent = 0;        ///< Handed to MPI, once for each message or reduction.
  double bytes_received = 0;
  double collectives = 0;  ///< Calls; a job of one rank makes none.
  /// The processor time of the slowest rank from each collective to the next, summed.
  double critical_cpu_seconds = 0;
};

/// This rank's communication since it started.
[[nodiscard]] Traffic traffic_so_far();

}  // namespace morphvq
