#include "morphvq/align/alignment.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "morphvq/align/rough_poses.hpp"
#include "morphvq/base/dense.hpp"
#include "morphvq/parallel/pair_graph.hpp"
#include "morphvq/parallel/pair_results.hpp"

namespace morphvq {
namespace {

/// The fits of a sorted graph of pairs.
struct FittedGraph {
  Pairs pairs;
  std::vector<PairFit> fits;

  /// A connected part of the graph, with each shape's closest `neighbours`.
  [[nodiscard]] Pairs closest(int shape_count, int neighbours) const {
    std::vector<double> distances(fits.size());
    std::transform(fits.begin(), fits.end(), distances.begin(),
                   [](const PairFit& fit) { return fit.best().distance; });
    Pairs close;
    for (const int e : shortest_pairs(shape_count, pairs, distances, neighbours))
      close.push_back(pairs[e]);
    return close;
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

/// The assignment sets the pose, unless it is far from the one that the reliefs agree on.
RigidFit refined_within_basin(const Pair& pair, const RigidFit& coarse, const Poses& rough,
                              const ShapeTable<OrientedSamples>& samples,
                              const ShapeTable<Matrix>& clouds) {
  const auto in_basin = [&](RigidFit fit) {
    if (!fits_poses(rough, pair, fit))
      fit.turn = rough[pair.second] * rough[pair.first].transpose();
    return fit;
  };
  const RigidFit assigned =
      refine_fit(clouds[pair.first], clouds[pair.second], in_basin(coarse).turn).fit;
  return in_basin(settle_on_surfaces(assigned, samples[pair.first], samples[pair.second]));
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

RigidFit settle_on_surfaces(const RigidFit& assigned, const OrientedSamples& first,
                            const OrientedSamples& second) {
  constexpr double nearly_equal_gap = 0.002;
  const RigidFit close = fit_surfaces(first, second, assigned.turn);
  const double trust = 1 / (1 + std::pow(close.distance / nearly_equal_gap, 2));
  return {nearest_orthogonal(trust * close.turn + (1 - trust) * assigned.turn),
          assigned.distance * std::sqrt(1 - trust)};
}

Alignment align_collection(const Communicator& comm, ShapeTable<OrientedSamples> samples,
                           const Pairs& pairs, const std::vector<Side>& sides,
                           const AlignSettings& settings, const Progress& progress) {
  constexpr int rough_neighbours = 3;
  constexpr int fine_neighbours = 8;
  const auto n = static_cast<int>(samples.size());
  const ShapeTable<Matrix> coarse_clouds = shared_clouds(comm, samples, settings.coarse_points);
  const ShapeTable<Matrix> clouds = shared_clouds(comm, samples, settings.fine_points);
  const FittedGraph coarse{
      pairs, compute_for_pairs(comm, pairs, part_of(progress, 0, 0.4), [&](const Pair& pair) {
        return fit_pair(coarse_clouds[pair.first], coarse_clouds[pair.second]);
      })};
  const int root = most_central(n, coarse);
  const RoughPoses rough = rough_poses(comm, samples, coarse.closest(n, rough_neighbours), sides,
                                       root, part_of(progress, 0.4, 0.8));
  Alignment alignment;
  alignment.asymmetry = rough.asymmetry;
  alignment.handed = rough.handed;
  for (int shape = 0; shape < n; ++shape) {
    if (rough.hands.contradicts_side[shape]) alignment.contradict_side.push_back(shape);
  }

  const Pairs close = coarse.closest(n, fine_neighbours);
  ShapeExchange(comm, shapes_in(my_pairs(comm, close))).fetch(samples);
  const auto fits =
      compute_for_pairs(comm, close, part_of(progress, 0.8, 0.95), [&](const Pair& pair) {
        const RigidFit& start =
            coarse.fits[place_of(pairs, pair)].with_mirror(rough.hands.differ(pair));
        return refined_within_basin(pair, start, rough.poses, samples, clouds);
      });
  alignment.poses = synchronise_poses(n, close, fits, root);
  Eigen::Matrix3d frame = principal_axes(clouds[root]).directions.transpose();
  if (rough.hands.mirrored[root]) frame.col(2) *= -1;
  for (Eigen::Matrix3d& pose : alignment.poses) pose *= frame;
  alignment.pseudolandmarks =
      carry_pseudolandmarks(comm, clouds, close, fits, alignment.poses, root);
  return alignment;
}

}  // namespace morphvq
