#pragma once
#include <vector>

#include "morphvq/align/surface_fit.hpp"

// The steps of align_collection() for one further shape, against others whose poses are fixed.
// Every turn takes the shape into their frame.
namespace morphvq {

/// The turn on which most fits agree, each weighted by its distance to the power −4, averaged over
/// those. Its distance is their total weight to the power −1/4.
[[nodiscard]] RigidFit agreed_fit(const std::vector<RigidFit>& fits);

/// Which way round the shape lies with either hand, by its relief.
[[nodiscard]] PairFit rough_pose_among(const OrientedSamples& shape,
                                       const std::vector<OrientedSamples>& others);

struct SettledPose {
  Eigen::Matrix3d turn;
  int closest = 0;  ///< A position among the others.
};

/// Refines a rough turn by assignments of `points` samples.
[[nodiscard]] SettledPose settle_pose_among(const OrientedSamples& shape,
                                            const std::vector<OrientedSamples>& others,
                                            const Eigen::Matrix3d& rough, int points);

[[nodiscard]] OrientedSamples turned_samples(const OrientedSamples& samples,
                                             const Eigen::Matrix3d& turn);

}  // namespace morphvq
