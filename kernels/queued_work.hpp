#pragma once

namespace morphvq::kernels {

/// Set, for each thread that calls it, by a device whose calls return before they have finished.
inline thread_local void (*wait_for_own_queue)() = nullptr;

/// Returns when all of this thread's calls to any Device have finished. A thread must call it
/// before another may use or free the Buffers that it has touched. parallel_for() does, for its
/// caller on the way in and for each thread on the way out.
inline void finish_queued_work() {
  if (wait_for_own_queue != nullptr) wait_for_own_queue();
}

}  // namespace morphvq::kernels
