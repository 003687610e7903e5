#pragma once
#include <cstdint>

// The other ranks' side of end_job().
namespace morphvq {

/// Lets the calling thread, which has started MPI, hear of failures between collectives.
void listen_for_failures();

/// Waits for all ranks, and returns the most `work` that any has brought. Throws FailedElsewhere if
/// one of them came from end_job().
std::int64_t meet_other_ranks(std::int64_t work);

/// Looks, a few times a second at most, for the notice of a rank that waits in end_job().
void throw_if_failed_elsewhere();

}  // namespace morphvq
