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

TEST(PairGraph, SparseGraphJoinsDistantClustersAndHoldsNearestNeighbours) {
  Random random(1, "clusters");
  Matrix signatures = random_matrix(60, 4, random);
  signatures.topRows(30).array() += 100;
  const Pairs pairs = sparse_pairs(signatures, 2, 0, random);
  EXPECT_EQ(spanning_tree(60, pairs, std::vector<double>(pairs.size(), 1)).size(), 59U);
  EXPECT_LE(pairs.size(), 3U * 60);
  for (int shape = 0; shape < 60; ++shape) {
    Vector distances = (signatures.rowwise() - signatures.row(shape)).rowwise().norm();
    for (int found = 0, nearest = shape; found < 2; ++found) {
      distances[nearest] = 1e9;
      distances.minCoeff(&nearest);
      EXPECT_TRUE(std::binary_search(pairs.begin(), pairs.end(),
                                     Pair{std::min(shape, nearest), std::max(shape, nearest)}));
    }
  }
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
