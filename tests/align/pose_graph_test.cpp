#include "morphvq/align/pose_graph.hpp"

#include <gtest/gtest.h>

#include "morphvq/align/handedness.hpp"
#include "morphvq/parallel/pair_graph.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

TEST(PoseGraph, AWrongTreeEdgeDoesNotTurnItsSubtree) {
  // Two tight clusters of five, whose closest link is a false minimum.
  constexpr int n = 10;
  Random random(1, "poses");
  Poses truth(n);
  for (Eigen::Matrix3d& pose : truth) pose = random_rotation(random);
  const Pairs pairs = all_pairs(n);
  std::vector<RigidFit> fits;
  for (const auto [first, second] : pairs) {
    RigidFit fit{truth[second] * truth[first].transpose(), first / 5 == second / 5 ? 0.1 : 0.2};
    if (first == 2 && second == 7) fit = {-fit.turn * random_rotation(random), 0.18};
    fits.push_back(fit);
  }
  const Poses poses = synchronise_poses(n, pairs, fits, 0);
  for (int shape = 0; shape < n; ++shape) {
    EXPECT_TRUE(poses[shape].isApprox(truth[shape] * truth[0].transpose(), 1e-9)) << shape;
  }
}

/// Shapes 0 to 3 are of one hand and 4 to 6 of the other; shape 6 fits nearly as well either way.
Hands hands_given(const std::vector<Side>& sides) {
  const Pairs pairs = all_pairs(7);
  std::vector<PairFit> fits;
  for (const auto [first, second] : pairs) {
    const bool differ = (first < 4) != (second < 4);
    const double worse = second == 6 ? 0.101 : 0.15;
    fits.push_back({{Eigen::Matrix3d::Identity(), differ ? worse : 0.1},
                    {-Eigen::Matrix3d::Identity(), differ ? 0.1 : worse}});
  }
  return hands_from_shapes(pairs, fits, sides, 5);
}

TEST(Hands, TheMinorityIsMirrored) {
  const Hands hands = hands_given(std::vector(7, Side::unknown));
  EXPECT_EQ(hands.mirrored, (std::vector{false, false, false, false, true, true, true}));
}

TEST(Hands, AStatedSideSettlesADoubtButNotAContradiction) {
  constexpr Side L = Side::left;
  constexpr Side R = Side::right;
  const Hands hands = hands_given({L, L, L, L, R, L, L});
  EXPECT_EQ(hands.mirrored, (std::vector{false, false, false, false, true, true, false}));
  EXPECT_EQ(hands.contradicts_side, (std::vector{false, false, false, false, false, true, false}));
}

TEST(Hands, ShapesWithoutAHandFollowTheirStatedSides) {
  EXPECT_EQ(hands_from_sides({Side::right, Side::left, Side::unknown, Side::right}).mirrored,
            (std::vector{false, true, false, false}));
  EXPECT_EQ(hands_from_sides({Side::left, Side::left}).mirrored, (std::vector{false, false}));
}

}  // namespace
}  // namespace morphvq
