#pragma once
#include <vector>

#include "morphvq/align/rigid_fit.hpp"
#include "morphvq/parallel/pair_partition.hpp"

namespace morphvq {

/// A spanning tree, hung from its root.
struct RootedTree {
  Indices order;   ///< Every shape, after its parent.
  Indices parent;  ///< −1 at the root.
  Indices edge;    ///< The place in the graph's pairs of the link to the parent.
  Indices depth;
};

/// The minimum spanning tree of a connected graph.
[[nodiscard]] RootedTree rooted_tree(int shape_count, const Pairs& pairs,
                                     const std::vector<double>& lengths, int root);

using Poses = std::vector<Eigen::Matrix3d>;

/// To within 30 degrees.
[[nodiscard]] bool nearly_same_turn(const Eigen::Matrix3d& a, const Eigen::Matrix3d& b);

/// Whether the fit is, to within 30 degrees, what the two poses imply.
[[nodiscard]] bool fits_poses(const Poses& poses, const Pair& pair, const RigidFit& fit);

/// An orthogonal map for each shape into the frame of `root`, from the fits of a connected graph.
///
/// Fits are composed along the minimum spanning tree. Since one wrong edge would turn a whole
/// subtree, all pairs that cross each tree edge then vote on it, closer shapes counting for more.
/// Last, each pose is averaged over the fits that agree with it, which removes the tree's drift.
[[nodiscard]] Poses synchronise_poses(int shape_count, const Pairs& pairs,
                                      const std::vector<RigidFit>& fits, int root);

}  // namespace morphvq
