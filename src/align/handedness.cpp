#include "morphvq/align/handedness.hpp"

#include <Eigen/LU>
#include <algorithm>

#include "morphvq/align/pose_graph.hpp"

namespace morphvq {
namespace {

/// For each shape, how much worse its pairs would fit if it alone changed hand: 0 is no worse.
std::vector<double> hand_margins(const Pairs& pairs, const std::vector<PairFit>& fits,
                                 const Hands& hands) {
  std::vector<double> as_is(hands.mirrored.size(), 0);
  std::vector<double> changed(hands.mirrored.size(), 0);
  for (std::size_t e = 0; e < pairs.size(); ++e) {
    const bool differ = hands.differ(pairs[e]);
    for (const int shape : {pairs[e].first, pairs[e].second}) {
      as_is[shape] += fits[e].with_mirror(differ).distance;
      changed[shape] += fits[e].with_mirror(!differ).distance;
    }
  }
  std::transform(changed.begin(), changed.end(), as_is.begin(), changed.begin(),
                 [](double worse, double now) { return (worse - now) / std::max(now, 1e-9); });
  return changed;
}

void mirror_the_minority(std::vector<bool>& mirrored) {
  const auto excess = 2 * std::count(mirrored.begin(), mirrored.end(), true) - std::ssize(mirrored);
  if (excess > 0 || (excess == 0 && mirrored.front())) mirrored.flip();
}

}  // namespace

Hands hands_from_shapes(const Pairs& pairs, const std::vector<PairFit>& fits,
                        const std::vector<Side>& sides, int root) {
  const auto n = static_cast<int>(sides.size());
  std::vector<RigidFit> best(fits.size());
  std::transform(fits.begin(), fits.end(), best.begin(),
                 [](const PairFit& fit) { return fit.best(); });
  Hands hands{{}, std::vector<bool>(n, false)};
  for (const Eigen::Matrix3d& pose : synchronise_poses(n, pairs, best, root)) {
    hands.mirrored.push_back(pose.determinant() < 0);
  }

  // Shapes cannot tell which hand is left, so the stated sides decide it by majority.
  int votes_for_left_mirrored = 0;
  for (int shape = 0; shape < n; ++shape) {
    if (sides[shape] == Side::unknown) continue;
    votes_for_left_mirrored += (sides[shape] == Side::left) == hands.mirrored[shape] ? 1 : -1;
  }
  const Side mirrored_side = votes_for_left_mirrored > 0 ? Side::left : Side::right;
  const std::vector<double> margins = hand_margins(pairs, fits, hands);
  for (int shape = 0; shape < n; ++shape) {
    const bool as_stated = sides[shape] == mirrored_side;
    if (sides[shape] == Side::unknown || as_stated == hands.mirrored[shape]) continue;
    if (margins[shape] > clear_hand_margin) {
      hands.contradicts_side[shape] = true;
    } else {
      hands.mirrored[shape] = as_stated;
    }
  }
  mirror_the_minority(hands.mirrored);
  return hands;
}

Hands hands_from_sides(const std::vector<Side>& sides) {
  const auto count = [&](Side side) { return std::count(sides.begin(), sides.end(), side); };
  const Side minority = count(Side::left) < count(Side::right) ? Side::left : Side::right;
  Hands hands{{}, std::vector<bool>(sides.size(), false)};
  for (const Side side : sides) hands.mirrored.push_back(side == minority);
  return hands;
}

}  // namespace morphvq
