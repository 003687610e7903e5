#include "morphvq/study/atlas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "heat_maps.hpp"
#include "morphvq/mesh/creases.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

constexpr Index most_modes = 5;

/// The regression of the reference specimens' vertices on each standardised score.
ShapeModes regress_on_scores(const Communicator& comm, const CommonMesh& common,
                             const Indices& reference, const Morphospace& space) {
  const Indices rows = space.rows_of(reference);
  const Indices specimens = pick(space.specimens, rows);
  const MatrixD& scores = space.components.scores;
  const Index freedom = std::ssize(rows) - 1;
  ShapeModes modes{space.kind, {}};
  for (Index component = 0; component < std::min({most_modes, scores.cols(), freedom});
       ++component) {
    VectorD score = scores(rows, component);
    score.array() -= score.mean();
    // Scores without any spread stay zero.
    const VectorD weights = score.normalized() / std::sqrt(static_cast<double>(freedom));
    modes.displacements.emplace_back(common.combine(comm, specimens, weights).cast<float>());
  }
  return modes;
}

/// Keeps the group means, and the modes out to two standard deviations, free of the maps' folds.
void smooth_folds(Atlas& atlas) {
  const TriangleMesh& mean = atlas.mean;
  parallel_for(atlas.group_means.size(), [&](int group) {
    atlas.group_means[group] = without_new_creases(mean, atlas.group_means[group]);
  });
  parallel_for(atlas.modes.size(), [&](int kind) {
    for (Matrix& mode : atlas.modes[kind].displacements) {
      for (const double score : {-2, 2}) {
        const Points shape = without_new_creases(mean, mean.vertices + score * mode.cast<double>());
        mode = ((shape - mean.vertices) / score).cast<float>();
      }
    }
  });
}

}  // namespace

Atlas build_atlas(const Communicator& comm, kernels::Device& device, const Store& analysis,
                  const Study& study, Findings& findings) {
  const CommonMesh common = common_mesh(comm, device, analysis, study);
  Atlas atlas;
  atlas.mean = common.mean_shape(comm, study.reference);
  for (const Indices& group : members_of_groups(study))
    atlas.group_means.push_back(common.mean(comm, group));
  for (const Morphospace& space : study.morphospaces) {
    atlas.modes.push_back(regress_on_scores(comm, common, study.reference, space));
  }
  smooth_folds(atlas);
  findings.methods.push_back(
      fmt::format("Mean shapes are Procrustes means of {} corresponding vertices, and the change "
                  "along a component is their regression on its scores.",
                  atlas.mean.vertices.rows()));
  atlas.heat_maps = make_heat_maps(comm, analysis, study, common, findings);
  return atlas;
}

}  // namespace morphvq
