#include "morphvq/align/alignment.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "morphvq/base/dense.hpp"
#include "morphvq/base/median.hpp"
#include "morphvq/parallel/pair_graph.hpp"
#include "morphvq/parallel/pair_results.hpp"

namespace morphvq {
namespace {

/// The fits of a sorted graph of pairs.
struct FittedGraph {
  Pairs pairs;
  std::vector<PairFit> fits;

  [[nodiscard]] std::vector<double> best_distances() const {
    std::vector<double> distances(fits.size());
    std::transform(fits.begin(), fits.end(), distances.begin(),
                   [](const PairFit& fit) { return fit.best().distance; });
    return distances;
  }
};

/// Every shape's first samples, normalised, on every rank: 3 kB a shape.
ShapeTable<Matrix> shared_clouds(const Communicator& comm,
                                 const ShapeTable<OrientedSamples>& samples, int points) {
  ShapeTable<Matrix> clouds(samples.size());
  for (const int shape : owned_shapes(comm, samples.size())) {
    clouds[shape] = normalised_cloud(samples[shape].positions.topRows(points));
  }
  share_with_all(comm, clouds);
  return clouds;
}

int most_central(int shape_count, const FittedGraph& graph) {
  VectorD total = VectorD::Zero(shape_count);
  VectorD degree = VectorD::Zero(shape_count);
  for (std::size_t e = 0; e < graph.pairs.size(); ++e) {
    for (const int shape : {graph.pairs[e].first, graph.pairs[e].second}) {
      total[shape] += graph.fits[e].best().distance;
      degree[shape] += 1;
    }
  }
  int central = 0;
  total.cwiseQuotient(degree).minCoeff(&central);
  return central;
}

/// Between different shapes the assignment gives the more homologous pose. Between nearly equal
/// ones its sampling noise is all that remains, and the fit of the surfaces takes over.
RigidFit settle_on_surfaces(const RigidFit& assigned, const OrientedSamples& first,
                            const OrientedSamples& second) {
  constexpr double nearly_equal_gap = 0.002;
  const RigidFit close = fit_surfaces(first, second, assigned.turn);
  const double trust = 1 / (1 + std::pow(close.distance / nearly_equal_gap, 2));
  return {nearest_orthogonal(trust * close.turn + (1 - trust) * assigned.turn),
          assigned.distance * std::sqrt(1 - trust)};
}

FittedGraph refine_close_pairs(const Communicator& comm, const FittedGraph& coarse,
                               ShapeTable<OrientedSamples>& samples,
                               const ShapeTable<Matrix>& clouds, const Progress& progress) {
  constexpr int neighbours = 8;
  FittedGraph fine;
  for (const int e : shortest_pairs(static_cast<int>(clouds.size()), coarse.pairs,
                                    coarse.best_distances(), neighbours)) {
    fine.pairs.push_back(coarse.pairs[e]);
  }
  ShapeExchange(comm, shapes_in(my_pairs(comm, fine.pairs))).fetch(samples);
  fine.fits = compute_for_pairs(comm, fine.pairs, progress, [&](const Pair& pair) {
    const PairFit& start = coarse.fits[place_of(coarse.pairs, pair)];
    const auto refined = [&](const RigidFit& fit) {
      return settle_on_surfaces(refine_fit(clouds[pair.first], clouds[pair.second], fit.turn).fit,
                                samples[pair.first], samples[pair.second]);
    };
    return PairFit{refined(start.same_hand), refined(start.other_hand)};
  });
  return fine;
}

/// The median, over some of the shapes, of the gap to the shape's own mirror image divided by the
/// gap to its nearest other specimen.
double measure_asymmetry(const Communicator& comm, ShapeTable<OrientedSamples>& samples,
                         const ShapeTable<Matrix>& clouds, const FittedGraph& graph) {
  constexpr int most_probes = 32;
  const auto n = static_cast<int>(samples.size());
  const std::vector<double> distances = graph.best_distances();
  // A repeat scan is no other specimen, and would make any shape look handed.
  const double duplicate_distance = 0.4 * median(distances);
  const auto rank_of = [&](int e) {
    return std::pair(distances[e] < duplicate_distance, distances[e]);
  };
  Indices nearest(n, -1);
  for (int e = 0; e < std::ssize(graph.pairs); ++e) {
    for (const int shape : {graph.pairs[e].first, graph.pairs[e].second}) {
      if (nearest[shape] < 0 || rank_of(e) < rank_of(nearest[shape])) nearest[shape] = e;
    }
  }
  Pairs probes;  // A shape and its nearest.
  for (int shape = 0; shape < n; shape += 1 + (n - 1) / most_probes) {
    const Pair& pair = graph.pairs[nearest[shape]];
    probes.push_back({shape, pair.first + pair.second - shape});
  }
  ShapeExchange(comm, shapes_in(my_pairs(comm, probes))).fetch(samples);
  const auto ratios = compute_for_pairs(comm, probes, ignore_progress, [&](const Pair& probe) {
    const int shape = probe.first;
    const Pair& pair = graph.pairs[nearest[shape]];
    const double to_mirror = fit_surfaces(samples[shape], samples[shape],
                                          fit_pair(clouds[shape], clouds[shape]).other_hand.turn)
                                 .distance;
    const double to_other = fit_surfaces(samples[pair.first], samples[pair.second],
                                         graph.fits[nearest[shape]].best().turn)
                                .distance;
    return to_mirror / std::max(to_other, 1e-6);
  });
  return median(ratios);
}

/// Carries the root's points along the tree of the closest pairs that agree with the poses.
std::vector<Indices> carry_pseudolandmarks(const Communicator& comm,
                                           const ShapeTable<Matrix>& clouds, const Pairs& pairs,
                                           const std::vector<RigidFit>& fits, const Poses& poses,
                                           int root) {
  constexpr double beyond_any_distance = 2;
  std::vector<double> lengths;
  for (std::size_t e = 0; e < pairs.size(); ++e) {
    lengths.push_back(fits[e].distance +
                      (fits_poses(poses, pairs[e], fits[e]) ? 0 : beyond_any_distance));
  }
  const RootedTree tree = rooted_tree(static_cast<int>(clouds.size()), pairs, lengths, root);
  Pairs links;  // Parent, then child.
  for (const int shape : tree.order) {
    if (shape != root) links.push_back({tree.parent[shape], shape});
  }
  std::sort(links.begin(), links.end());
  const auto matches = compute_for_pairs(comm, links, ignore_progress, [&](const Pair& link) {
    return refine_fit(clouds[link.first], clouds[link.second],
                      poses[link.second] * poses[link.first].transpose())
        .match;
  });

  std::vector<Indices> points(clouds.size(), Indices(clouds[root].rows()));
  std::iota(points[root].begin(), points[root].end(), 0);
  for (const int shape : tree.order) {
    if (shape == root) continue;
    const Indices& from = points[tree.parent[shape]];
    const Indices& match = matches[place_of(links, {tree.parent[shape], shape})];
    std::transform(from.begin(), from.end(), points[shape].begin(),
                   [&](int point) { return match[point]; });
  }
  return points;
}

}  // namespace

Alignment align_collection(const Communicator& comm, ShapeTable<OrientedSamples> samples,
                           const Pairs& pairs, const std::vector<Side>& sides,
                           const AlignSettings& settings, const Progress& progress) {
  const auto n = static_cast<int>(samples.size());
  const ShapeTable<Matrix> coarse_clouds = shared_clouds(comm, samples, settings.coarse_points);
  const ShapeTable<Matrix> clouds = shared_clouds(comm, samples, settings.fine_points);
  const FittedGraph coarse{
      pairs, compute_for_pairs(comm, pairs, part_of(progress, 0, 0.6), [&](const Pair& pair) {
        return fit_pair(coarse_clouds[pair.first], coarse_clouds[pair.second]);
      })};
  const int root = most_central(n, coarse);
  const FittedGraph fine =
      refine_close_pairs(comm, coarse, samples, clouds, part_of(progress, 0.6, 0.9));

  // Mirroring a symmetric bone would swap its left and right landmarks with no sign of trouble.
  constexpr double least_handed_asymmetry = 1.25;
  Alignment alignment;
  alignment.asymmetry = measure_asymmetry(comm, samples, clouds, fine);
  alignment.handed = alignment.asymmetry > least_handed_asymmetry;
  const Hands hands = alignment.handed ? hands_from_shapes(fine.pairs, fine.fits, sides, root)
                                       : hands_from_sides(sides);
  for (int shape = 0; shape < n; ++shape) {
    if (hands.contradicts_side[shape]) alignment.contradict_side.push_back(shape);
  }

  std::vector<RigidFit> fits;
  for (std::size_t e = 0; e < fine.pairs.size(); ++e) {
    const Pair& pair = fine.pairs[e];
    fits.push_back(
        fine.fits[e].with_mirror(hands.mirrored[pair.first] != hands.mirrored[pair.second]));
  }
  alignment.poses = synchronise_poses(n, fine.pairs, fits, root);
  Eigen::Matrix3d frame = principal_axes(clouds[root]).directions.transpose();
  if (hands.mirrored[root]) frame.col(2) *= -1;
  for (Eigen::Matrix3d& pose : alignment.poses) pose *= frame;
  alignment.pseudolandmarks =
      carry_pseudolandmarks(comm, clouds, fine.pairs, fits, alignment.poses, root);
  return alignment;
}

}  // namespace morphvq
