#pragma once
#include <string>
#include <vector>

#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/study/study.hpp"

namespace morphvq {

/// Some specimens in one morphospace. The study must outlive it.
struct Sample {
  const Morphospace* space = nullptr;
  Indices specimens;  ///< Rising.
  Indices individual;

  [[nodiscard]] const std::string& kind() const { return space->kind; }
  /// A row for each specimen, in the full space.
  [[nodiscard]] MatrixD scores() const;
};

/// Those of the wanted specimens, rising, that the morphospace has.
[[nodiscard]] Sample sample_of(const Study& study, const Morphospace& space, const Indices& wanted);

/// One for each morphospace that has three or more of the wanted specimens.
[[nodiscard]] std::vector<Sample> samples_of(const Study& study, const Indices& wanted);

/// A sample in two groups or more, each of two individuals or more.
struct GroupedSample : Sample {
  std::vector<std::string> groups;
  Indices labels;  ///< Positions in `groups`.
};

/// One for each morphospace in which groups can be compared.
[[nodiscard]] std::vector<GroupedSample> grouped_samples(const Study& study, Findings& findings);

/// compute(0) … compute(count − 1), shared out among ranks and threads; a rank has only its own.
template <class Compute>
[[nodiscard]] auto compute_own(const Communicator& comm, std::size_t count,
                               const Compute& compute) {
  ShapeTable<decltype(compute(0))> results(count);
  const Indices mine = owned_shapes(comm, count);
  parallel_for(mine.size(), [&](int i) { results[mine[i]] = compute(mine[i]); });
  return results;
}

/// The same, but every rank gets them all.
template <class Compute>
[[nodiscard]] auto compute_everywhere(const Communicator& comm, std::size_t count,
                                      const Compute& compute) {
  auto results = compute_own(comm, count, compute);
  share_with_all(comm, results);
  return results;
}

}  // namespace morphvq
