#pragma once

// The other ranks' side of end_job().
namespace morphvq {

/// Lets the calling thread, which has started MPI, hear of failures between collectives.
void listen_for_failures();

/// Waits for all ranks. Throws FailedElsewhere if one of them came from end_job().
void meet_other_ranks();

/// Looks, a few times a second at most, for the notice of a rank that waits in end_job().
void throw_if_failed_elsewhere();

}  // namespace morphvq
