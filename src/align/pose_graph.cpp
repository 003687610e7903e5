#include "morphvq/align/pose_graph.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "morphvq/base/median.hpp"
#include "morphvq/parallel/pair_graph.hpp"

namespace morphvq {
namespace {

/// The pose that a fit gives one of its shapes, from the pose of the other.
Eigen::Matrix3d implied_pose(const Poses& poses, const Pair& pair, const RigidFit& fit, int shape) {
  if (shape == pair.second) return fit.turn * poses[pair.first];
  return fit.turn.transpose() * poses[pair.second];
}

std::vector<double> vote_weights(const std::vector<double>& distances) {
  // Duplicates fit at distance zero, which must not make a weight infinite.
  const double typical = std::max(median(distances), 1e-6);
  std::vector<double> weights;
  weights.reserve(distances.size());
  for (const double distance : distances) {
    weights.push_back(std::pow(std::max(distance / typical, 0.25), -4));
  }
  return weights;
}

/// A vote to turn the subtree below a shape, in the common frame.
struct Dissent {
  Eigen::Matrix3d turn = Eigen::Matrix3d::Identity();
  double weight = 0;
};

/// The votes of the pairs that cross the tree edge above a shape.
struct Ballot {
  double assent = 0;
  std::vector<Dissent> dissent;

  /// The turn with most support, weighted by how far that exceeds the assent; 0 if none does.
  [[nodiscard]] Dissent winner() const {
    constexpr std::size_t max_proposals = 16;
    Dissent best;
    for (std::size_t i = 0; i < dissent.size(); i += 1 + dissent.size() / max_proposals) {
      double gain = -assent;
      for (const Dissent& vote : dissent) {
        if (nearly_same_turn(vote.turn, dissent[i].turn)) gain += vote.weight;
      }
      if (gain > best.weight) best = {dissent[i].turn, gain};
    }
    return best;
  }
};

std::vector<Ballot> cast_votes(const RootedTree& tree, const Pairs& pairs,
                               const std::vector<RigidFit>& fits,
                               const std::vector<double>& weights, const Poses& poses) {
  std::vector<Ballot> ballots(poses.size());
  for (std::size_t e = 0; e < pairs.size(); ++e) {
    const bool agrees = fits_poses(poses, pairs[e], fits[e]);
    // The pair crosses every tree edge on the path between its shapes.
    for (Pair ends = pairs[e]; ends.first != ends.second;) {
      const bool first_is_lower = tree.depth[ends.first] > tree.depth[ends.second];
      int& top = first_is_lower ? ends.first : ends.second;
      const int inside = first_is_lower ? pairs[e].first : pairs[e].second;
      if (agrees) {
        ballots[top].assent += weights[e];
      } else {
        ballots[top].dissent.push_back(
            {poses[inside].transpose() * implied_pose(poses, pairs[e], fits[e], inside),
             weights[e]});
      }
      top = tree.parent[top];
    }
  }
  return ballots;
}

/// Turns the one subtree whose crossing pairs gain most agreement by it; false if there is none.
bool turn_worst_subtree(const RootedTree& tree, const std::vector<Ballot>& ballots, Poses& poses) {
  int worst = -1;
  Dissent best;
  for (const int shape : tree.order) {
    const Dissent winner = ballots[shape].winner();
    if (winner.weight > best.weight) {
      best = winner;
      worst = shape;
    }
  }
  std::vector<bool> below(poses.size(), false);
  for (const int shape : tree.order) {
    below[shape] = shape == worst || (tree.parent[shape] >= 0 && below[tree.parent[shape]]);
    if (below[shape]) poses[shape] *= best.turn;
  }
  return worst >= 0;
}

/// nearest_orthogonal() for a matrix that is near a multiple of it, ten times as fast: the
/// iteration of Newton and Schulz.
Eigen::Matrix3d orthogonal_factor(const Eigen::Matrix3d& M) {
  constexpr int max_iterations = 20;
  constexpr double one_step_from_exact = 1e-16;
  Eigen::Matrix3d X = M * (std::sqrt(3.0) / M.norm());
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    const Eigen::Matrix3d excess = X.transpose() * X - Eigen::Matrix3d::Identity();
    X -= 0.5 * X * excess;
    if (excess.squaredNorm() < one_step_from_exact) break;
  }
  return X;
}

void average_poses(const Pairs& pairs, const std::vector<RigidFit>& fits,
                   const std::vector<double>& weights, Poses& poses) {
  Poses sums = poses;
  for (std::size_t e = 0; e < pairs.size(); ++e) {
    if (!fits_poses(poses, pairs[e], fits[e])) continue;
    for (const int shape : {pairs[e].first, pairs[e].second}) {
      // Half a step, or two tightly linked shapes would only swap poses.
      sums[shape] += weights[e] * (poses[shape] + implied_pose(poses, pairs[e], fits[e], shape));
    }
  }
  std::transform(sums.begin(), sums.end(), poses.begin(), orthogonal_factor);
}

}  // namespace

bool nearly_same_turn(const Eigen::Matrix3d& a, const Eigen::Matrix3d& b) {
  constexpr double trace_at_30_degrees = 2.732;
  return a.cwiseProduct(b).sum() > trace_at_30_degrees;
}

RootedTree rooted_tree(int shape_count, const Pairs& pairs, const std::vector<double>& lengths,
                       int root) {
  std::vector<Indices> edges_at(shape_count);
  for (const int e : spanning_tree(shape_count, pairs, lengths)) {
    edges_at[pairs[e].first].push_back(e);
    edges_at[pairs[e].second].push_back(e);
  }
  RootedTree tree{
      {root}, Indices(shape_count, -1), Indices(shape_count, -1), Indices(shape_count, 0)};
  for (std::size_t next = 0; next < tree.order.size(); ++next) {
    const int shape = tree.order[next];
    for (const int e : edges_at[shape]) {
      if (e == tree.edge[shape]) continue;
      const int child = pairs[e].first + pairs[e].second - shape;
      tree.order.push_back(child);
      tree.parent[child] = shape;
      tree.edge[child] = e;
      tree.depth[child] = tree.depth[shape] + 1;
    }
  }
  return tree;
}

bool fits_poses(const Poses& poses, const Pair& pair, const RigidFit& fit) {
  return nearly_same_turn(implied_pose(poses, pair, fit, pair.second), poses[pair.second]);
}

Poses synchronise_poses(int shape_count, const Pairs& pairs, const std::vector<RigidFit>& fits,
                        int root) {
  std::vector<double> distances(fits.size());
  std::transform(fits.begin(), fits.end(), distances.begin(),
                 [](const RigidFit& fit) { return fit.distance; });
  const RootedTree tree = rooted_tree(shape_count, pairs, distances, root);
  Poses poses(shape_count, Eigen::Matrix3d::Identity());
  for (const int shape : tree.order) {
    const int e = tree.edge[shape];
    if (e >= 0) poses[shape] = implied_pose(poses, pairs[e], fits[e], shape);
  }

  constexpr int sweeps = 100;
  const std::vector<double> weights = vote_weights(distances);
  for (int turned = 0; turned < shape_count; ++turned) {
    if (!turn_worst_subtree(tree, cast_votes(tree, pairs, fits, weights, poses), poses)) break;
  }
  for (int sweep = 0; sweep < sweeps; ++sweep) average_poses(pairs, fits, weights, poses);
  const Eigen::Matrix3d back = poses[root].transpose();
  for (Eigen::Matrix3d& pose : poses) pose *= back;
  return poses;
}

}  // namespace morphvq
