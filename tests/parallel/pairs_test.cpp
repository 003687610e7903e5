#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "morphvq/parallel/pair_graph.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

TEST(PairPartition, TilesAreBalancedCoverEveryPairOnceAndTouchFewShapes) {
  constexpr int n = 240;
  const Pairs pairs = all_pairs(n);
  for (const int ranks : {1, 2, 3, 7, 64}) {
    Pairs covered;
    for (int rank = 0; rank < ranks; ++rank) {
      const Pairs tile = pairs_of_rank(pairs, rank, ranks);
      EXPECT_NEAR(static_cast<double>(tile.size()), static_cast<double>(pairs.size()) / ranks, 1);
      EXPECT_LE(static_cast<double>(shapes_in(tile).size()), 3 * n / std::sqrt(ranks));
      covered.insert(covered.end(), tile.begin(), tile.end());
    }
    std::sort(covered.begin(), covered.end());
    EXPECT_EQ(covered, pairs);
  }
}

TEST(PairPartition, SpareRanksGetNothing) {
  std::size_t total = 0;
  for (int rank = 0; rank < 8; ++rank) total += pairs_of_rank(all_pairs(3), rank, 8).size();
  EXPECT_EQ(total, 3U);
}

TEST(DistributedPairGraph, IsTheTreeAndTheNeighboursAmongAllPairs) {
  constexpr int n = 150;
  Random random(1, "clusters");
  // Distant clusters, and whole numbers, whose distances are exact and often tie.
  Matrix signatures = (3 * random_matrix(n, 3, random)).array().round();
  signatures.topRows(60).array() += 100;
  signatures.topRows(25).array() += 40;
  const Pairs all = all_pairs(n);
  std::vector<double> lengths;
  for (const auto [first, second] : all) {
    lengths.push_back((signatures.row(first) - signatures.row(second)).squaredNorm());
  }
  for (const int neighbours : {0, 2, 20}) {
    Pairs expected;
    for (const int e : shortest_pairs(n, all, lengths, neighbours)) expected.push_back(all[e]);
    EXPECT_EQ(neighbour_pairs(Communicator::world(), signatures, neighbours), expected);
  }
  EXPECT_EQ(sparse_pairs(Communicator::world(), signatures.topRows(4), 7, 1, random), all_pairs(4));
}

TEST(PairGraph, RandomPairsGiveEveryShapeItsPartners) {
  Random random(1, "partners");
  Indices degrees(40, 0);
  for (const Pair& pair : random_pairs(40, 3, random)) {
    EXPECT_LT(pair.first, pair.second);
    ++degrees[pair.first];
    ++degrees[pair.second];
  }
  EXPECT_GE(*std::min_element(degrees.begin(), degrees.end()), 3);
  EXPECT_EQ(random_pairs(3, 5, random), all_pairs(3));
}

TEST(PairGraph, ShortestPairsAreTheTreeAndTheNeighbours) {
  // 01, 02, 03, 12, 13, 23 of four points at 0, 1, 3 and 7 on a line.
  const std::vector<double> lengths{1, 3, 7, 2, 6, 4};
  EXPECT_EQ(spanning_tree(4, all_pairs(4), lengths), (Indices{0, 3, 5}));
  EXPECT_EQ(shortest_pairs(4, all_pairs(4), lengths, 2), (Indices{0, 1, 3, 4, 5}));
}

}  // namespace
}  // namespace morphvq
