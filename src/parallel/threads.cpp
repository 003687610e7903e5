#include "morphvq/parallel/threads.hpp"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <utility>
#include <vector>

#include "kernels/queued_work.hpp"
#include "morphvq/base/dense.hpp"
#include "morphvq/parallel/stop.hpp"

namespace morphvq {
namespace {

/// No exception may leave a parallel region.
std::exception_ptr failure_of(const auto& action) {
  try {
    action();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

struct Placement {
  std::array<char, 256> host;
  cpu_set_t cores;
};

/// The cores that the launcher allows this rank, shared among the ranks that may use any of them.
int share_of_cores(const Communicator& comm) {
  Placement mine{};
  gethostname(mine.host.data(), mine.host.size() - 1);
  sched_getaffinity(0, sizeof mine.cores, &mine.cores);
  int sharers = 0;
  for (Placement& other : comm.gather_all(mine)) {
    CPU_AND(&other.cores, &other.cores, &mine.cores);
    if (other.host == mine.host && CPU_COUNT(&other.cores) > 0) ++sharers;
  }
  return std::max(omp_get_num_procs() / std::max(sharers, 1), 1);
}

}  // namespace

void configure_threads(const Communicator& comm, int requested) {
  const int share = share_of_cores(comm);
  if (requested > 0) {
    omp_set_num_threads(requested);
  } else if (std::getenv("OMP_NUM_THREADS") == nullptr) {
    omp_set_num_threads(share);
  }
  omp_set_max_active_levels(1);
  use_serial_blas();
}

int thread_count() { return omp_get_max_threads(); }

void parallel_for(std::size_t count, const std::function<void(int)>& body) {
  const auto take = [&](int item) {
    throw_if_job_is_ending();
    body(item);
  };
  if (count <= 1 || thread_count() == 1 || omp_in_parallel() != 0) {
    for (int item = 0; item < static_cast<int>(count); ++item) take(item);
    return;
  }
  std::vector<std::exception_ptr> failures(count + thread_count());
  std::atomic<std::size_t> failed_item = count;
  kernels::finish_queued_work();
#pragma omp parallel
  {
#pragma omp for schedule(dynamic) nowait
    for (int item = 0; item < static_cast<int>(count); ++item) {
      if (std::cmp_greater(item, failed_item.load())) continue;
      failures[item] = failure_of([&] { take(item); });
      if (failures[item]) failed_item = item;
    }
    failures[count + omp_get_thread_num()] = failure_of(kernels::finish_queued_work);
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void parallel_for(std::size_t count, const Progress& progress,
                  const std::function<void(int)>& body) {
  std::atomic<int> done = 0;
  parallel_for(count, [&](int item) {
    body(item);
    progress(++done / static_cast<double>(count));
  });
}

}  // namespace morphvq
