#include "morphvq/align/alignment.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include "morphvq/align/rough_poses.hpp"
#include "morphvq/base/dense.hpp"
#include "morphvq/parallel/pair_graph.hpp"
#include "morphvq/parallel/pair_results.hpp"

namespace morphvq {
namespace {

/// A spanning forest of the graph, with each shape's closest `neighbours`.
FittedGraph closest_part(const FittedGraph& graph, int shape_count, int neighbours) {
  std::vector<double> distances(graph.fits.size());
  std::transform(graph.fits.begin(), graph.fits.end(), distances.begin(),
                 [](const PairFit& fit) { return fit.best().distance; });
  FittedGraph close;
  for (const int e : shortest_pairs(shape_count, graph.pairs, distances, neighbours)) {
    close.pairs.push_back(graph.pairs[e]);
    close.fits.push_back(graph.fits[e]);
  }
  return close;
}

FittedGraph merged(const FittedGraph& first, const FittedGraph& second) {
  FittedGraph both;
  std::merge(first.pairs.begin(), first.pairs.end(), second.pairs.begin(), second.pairs.end(),
             std::back_inserter(both.pairs));
  both.fits.resize(both.pairs.size());
  for (const FittedGraph* part : {&first, &second}) {
    for (std::size_t e = 0; e < part->pairs.size(); ++e) {
      both.fits[place_of(both.pairs, part->pairs[e])] = part->fits[e];
    }
  }
  return both;
}

/// The closest part of all ranks' graphs together. It lies within the closest parts of any pieces,
/// so ranks merge those two by two, and none holds more than twice its size.
FittedGraph closest_of_all_ranks(const Communicator& comm, const FittedGraph& mine, int shape_count,
                                 int neighbours) {
  FittedGraph close = closest_part(mine, shape_count, neighbours);
  for (int step = 1; step < comm.size(); step *= 2) {
    std::vector<Bytes> outgoing(comm.size());
    if (comm.rank() % (2 * step) == step) Packer{outgoing[comm.rank() - step]}(close);
    for (const Bytes& message : comm.exchange(std::move(outgoing))) {
      if (message.empty()) continue;
      close = closest_part(merged(close, Unpacker(message).take<FittedGraph>()), shape_count,
                           neighbours);
    }
  }
  return comm.broadcast(close);
}

/// The first samples, normalised, of this rank's shapes and of those in its pairs.
ShapeTable<Matrix> clouds_for(const Communicator& comm, const ShapeTable<OrientedSamples>& samples,
                              const Pairs& mine, int points) {
  ShapeTable<Matrix> clouds(samples.size());
  for (const int shape : owned_shapes(comm, samples.size())) {
    clouds[shape] = normalised_cloud(samples[shape].positions.topRows(points));
  }
  ShapeExchange(comm, shapes_in(mine)).fetch(clouds);
  return clouds;
}

FittedGraph fit_my_pairs(const Communicator& comm, const ShapeTable<OrientedSamples>& samples,
                         const Pairs& pairs, int points, const Progress& progress) {
  FittedGraph mine{tidied(my_pairs(comm, pairs)), {}};
  const ShapeTable<Matrix> clouds = clouds_for(comm, samples, mine.pairs, points);
  mine.fits.resize(mine.pairs.size());
  parallel_for(mine.pairs.size(), progress, [&](int e) {
    mine.fits[e] = fit_pair(clouds[mine.pairs[e].first], clouds[mine.pairs[e].second]);
  });
  return mine;
}

int most_central(const Communicator& comm, int shape_count, const FittedGraph& graph) {
  VectorD total = VectorD::Zero(shape_count);
  VectorD degree = VectorD::Zero(shape_count);
  for (std::size_t e = 0; e < graph.pairs.size(); ++e) {
    for (const int shape : {graph.pairs[e].first, graph.pairs[e].second}) {
      // A double holds a sum of floats exactly, so it is the same however ranks share the pairs.
      total[shape] += static_cast<float>(graph.fits[e].best().distance);
      degree[shape] += 1;
    }
  }
  comm.sum(std::span(total.data(), total.size()));
  comm.sum(std::span(degree.data(), degree.size()));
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
                                           const ShapeTable<OrientedSamples>& samples, int count,
                                           const Pairs& pairs, const std::vector<RigidFit>& fits,
                                           const Poses& poses, int root) {
  constexpr double beyond_any_distance = 2;
  std::vector<double> lengths;
  lengths.reserve(pairs.size());
  for (std::size_t e = 0; e < pairs.size(); ++e) {
    lengths.push_back(fits[e].distance +
                      (fits_poses(poses, pairs[e], fits[e]) ? 0 : beyond_any_distance));
  }
  const RootedTree tree = rooted_tree(static_cast<int>(samples.size()), pairs, lengths, root);
  Pairs links;  // Parent, then child.
  for (const int shape : tree.order) {
    if (shape != root) links.push_back({tree.parent[shape], shape});
  }
  std::sort(links.begin(), links.end());
  const ShapeTable<Matrix> clouds = clouds_for(comm, samples, my_pairs(comm, links), count);
  const auto matches = compute_for_pairs(comm, links, ignore_progress, [&](const Pair& link) {
    return refine_fit(clouds[link.first], clouds[link.second],
                      poses[link.second] * poses[link.first].transpose())
        .match;
  });

  std::vector<Indices> points(samples.size(), Indices(count));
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
                           const AlignSettings& settings, const Progress& progress,
                           const FittedGraph& known_reliefs) {
  constexpr int rough_neighbours = 3;
  constexpr int fine_neighbours = 8;
  const auto n = static_cast<int>(samples.size());
  const FittedGraph mine =
      fit_my_pairs(comm, samples, pairs, settings.coarse_points, part_of(progress, 0, 0.4));
  const int root = most_central(comm, n, mine);
  const FittedGraph coarse = closest_of_all_ranks(comm, mine, n, fine_neighbours);
  const RoughPoses rough =
      rough_poses(comm, samples, closest_part(coarse, n, rough_neighbours).pairs, sides, root,
                  part_of(progress, 0.4, 0.8), known_reliefs);
  Alignment alignment;
  alignment.asymmetry = rough.asymmetry;
  alignment.handed = rough.handed;
  alignment.reliefs = rough.reliefs;
  for (int shape = 0; shape < n; ++shape) {
    if (rough.hands.contradicts_side[shape]) alignment.contradict_side.push_back(shape);
  }

  const Pairs& close = coarse.pairs;
  const Pairs my_close = my_pairs(comm, close);
  const ShapeTable<Matrix> clouds = clouds_for(comm, samples, my_close, settings.fine_points);
  ShapeExchange(comm, shapes_in(my_close)).fetch(samples);
  const auto fits =
      compute_for_pairs(comm, close, part_of(progress, 0.8, 0.95), [&](const Pair& pair) {
        const RigidFit& start =
            coarse.fits[place_of(close, pair)].with_mirror(rough.hands.differ(pair));
        return refined_within_basin(pair, start, rough.poses, samples, clouds);
      });
  alignment.poses = synchronise_poses(n, close, fits, root);
  Eigen::Matrix3d frame =
      principal_axes(comm.broadcast(clouds[root], owner_of(comm, root))).directions.transpose();
  if (rough.hands.mirrored[root]) frame.col(2) *= -1;
  for (Eigen::Matrix3d& pose : alignment.poses) pose *= frame;
  alignment.pseudolandmarks = carry_pseudolandmarks(comm, samples, settings.fine_points, close,
                                                    fits, alignment.poses, root);
  return alignment;
}

}  // namespace morphvq
