#pragma once
#include <vector>

#include "morphvq/base/random.hpp"
#include "morphvq/parallel/pair_partition.hpp"

// Which pairs are worth computing. Every result is sorted, with first < second and no repeats.
namespace morphvq {

[[nodiscard]] Pairs tidied(Pairs pairs);

[[nodiscard]] Pairs all_pairs(int shape_count);

/// Each shape with `partners` others drawn at random, or all others if there are fewer.
[[nodiscard]] Pairs random_pairs(int shape_count, int partners, Random& random);

/// A connected graph of linear size: each shape's `neighbours` nearest by the rows of `signatures`,
/// and their minimum spanning tree. The search is exhaustive, and shared among ranks and threads.
/// Collective.
[[nodiscard]] Pairs neighbour_pairs(const Communicator& comm, const Matrix& signatures,
                                    int neighbours);

/// The same with `random_partners` random edges a shape. Without those the graph has bottlenecks,
/// across which maps need not agree.
[[nodiscard]] Pairs sparse_pairs(const Communicator& comm, const Matrix& signatures, int neighbours,
                                 int random_partners, Random& random);

/// Places in `pairs` of a minimum spanning forest under `lengths`, shortest first.
[[nodiscard]] Indices spanning_tree(int shape_count, const Pairs& pairs,
                                    const std::vector<double>& lengths);

/// Places in `pairs`, rising, of that forest and of each shape's `neighbours` shortest pairs.
[[nodiscard]] Indices shortest_pairs(int shape_count, const Pairs& pairs,
                                     const std::vector<double>& lengths, int neighbours);

}  // namespace morphvq
