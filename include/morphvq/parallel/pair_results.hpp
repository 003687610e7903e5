#pragma once
#include <algorithm>
#include <vector>

#include "morphvq/parallel/pair_partition.hpp"
#include "morphvq/parallel/progress.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {

/// The place of a pair among sorted pairs that hold it.
[[nodiscard]] inline int place_of(const Pairs& sorted, const Pair& pair) {
  return static_cast<int>(std::lower_bound(sorted.begin(), sorted.end(), pair) - sorted.begin());
}

/// Every rank's results for its own pairs, on all ranks and in the order of the sorted `pairs`.
template <class T>
[[nodiscard]] std::vector<T> gather_by_pair(const Communicator& comm, const Pairs& pairs,
                                            const Pairs& mine, const std::vector<T>& results) {
  const auto pairs_by_rank = comm.gather_all(mine);
  auto results_by_rank = comm.gather_all(results);
  std::vector<T> all(pairs.size());
  for (int rank = 0; rank < comm.size(); ++rank) {
    for (std::size_t i = 0; i < pairs_by_rank[rank].size(); ++i) {
      all[place_of(pairs, pairs_by_rank[rank][i])] = std::move(results_by_rank[rank][i]);
    }
  }
  return all;
}

/// compute(pair) for each of the sorted `pairs`, shared out among ranks and threads.
template <class Compute>
[[nodiscard]] auto compute_for_pairs(const Communicator& comm, const Pairs& pairs,
                                     const Progress& progress, Compute compute) {
  const Pairs mine = my_pairs(comm, pairs);
  std::vector<decltype(compute(Pair{}))> results(mine.size());
  parallel_for(mine.size(), progress, [&](int i) { results[i] = compute(mine[i]); });
  return gather_by_pair(comm, pairs, mine, results);
}

}  // namespace morphvq
