#include "morphvq/align/rough_poses.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "morphvq/align/relief_fit.hpp"
#include "morphvq/base/median.hpp"
#include "morphvq/parallel/pair_graph.hpp"
#include "morphvq/parallel/pair_results.hpp"

namespace morphvq {
namespace {

std::vector<PairFit> relief_fits(const Communicator& comm,
                                 const ShapeTable<OrientedSamples>& samples, const Pairs& pairs,
                                 const FittedGraph& known, const Progress& progress) {
  Pairs unknown;
  std::set_difference(pairs.begin(), pairs.end(), known.pairs.begin(), known.pairs.end(),
                      std::back_inserter(unknown));
  const Indices owned = owned_shapes(comm, samples.size());
  ShapeTable<Matrix> features(samples.size());
  parallel_for(owned.size(),
               [&](int i) { features[owned[i]] = relief_features(samples[owned[i]]); });
  ShapeExchange(comm, shapes_in(my_pairs(comm, unknown))).fetch(features);
  const auto fresh = compute_for_pairs(comm, unknown, progress, [&](const Pair& pair) {
    return fit_reliefs(features[pair.first], features[pair.second]);
  });
  std::vector<PairFit> fits;
  for (const Pair& pair : pairs) {
    fits.push_back(std::binary_search(unknown.begin(), unknown.end(), pair)
                       ? fresh[place_of(unknown, pair)]
                       : known.fits[place_of(known.pairs, pair)]);
  }
  return fits;
}

/// Sampling and the difference between the specimens lengthen the matches of both hands. Lengths
/// add in squares, so what the worse hand has beyond the better is the mirroring's own share.
double mirroring_share(const PairFit& fit) {
  constexpr double search_noise = 1.03;
  const double better = search_noise * fit.best().distance;
  const double worse = fit.with_mirror(!fit.prefers_mirror()).distance;
  return 100 * std::sqrt(std::max(0.0, worse * worse - better * better));
}

}  // namespace

RoughPoses rough_poses(const Communicator& comm, const ShapeTable<OrientedSamples>& samples,
                       const Pairs& close_pairs, const std::vector<Side>& sides, int root,
                       const Progress& progress, const FittedGraph& known) {
  // Mirroring a symmetric bone would swap its left and right landmarks with no sign of trouble.
  constexpr double least_handed_asymmetry = 1.2;
  constexpr int pairs_for_a_median = 24;
  const auto n = static_cast<int>(samples.size());
  // Close pairs may be repeat scans, by which any shape would look handed.
  Random random(0, "handedness probes");
  const Pairs probes = random_pairs(n, 1 + pairs_for_a_median / n, random);
  Pairs pairs;
  std::set_union(close_pairs.begin(), close_pairs.end(), probes.begin(), probes.end(),
                 std::back_inserter(pairs));
  const std::vector<PairFit> fits = relief_fits(comm, samples, pairs, known, progress);

  std::vector<double> shares;
  for (const Pair& probe : probes) shares.push_back(mirroring_share(fits[place_of(pairs, probe)]));
  RoughPoses rough;
  rough.asymmetry = median(shares);
  rough.handed = rough.asymmetry > least_handed_asymmetry;
  rough.hands =
      rough.handed ? hands_from_shapes(pairs, fits, sides, root) : hands_from_sides(sides);

  std::vector<RigidFit> chosen;
  chosen.reserve(pairs.size());
  for (std::size_t e = 0; e < pairs.size(); ++e) {
    chosen.push_back(fits[e].with_mirror(rough.hands.differ(pairs[e])));
  }
  rough.poses = synchronise_poses(n, pairs, chosen, root);
  rough.reliefs = {pairs, fits};
  return rough;
}

}  // namespace morphvq
