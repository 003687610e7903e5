#include "morphvq/study/atlas.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/study/common_mesh.hpp"

namespace morphvq {
namespace {

constexpr Index most_modes = 5;

/// The regression of the reference specimens' vertices on each standardised score.
ShapeModes regress_on_scores(const Communicator& comm, const CommonMesh& common,
                             const Indices& reference, const Morphospace& space) {
  Indices rows;
  Indices specimens;
  for (int row = 0; row < std::ssize(space.specimens); ++row) {
    if (std::ranges::find(reference, space.specimens[row]) == reference.end()) continue;
    rows.push_back(row);
    specimens.push_back(space.specimens[row]);
  }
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

}  // namespace

Atlas build_atlas(const Communicator& comm, kernels::Device& device, const Store& analysis,
                  const Study& study, Findings&) {
  const CommonMesh common = common_mesh(comm, device, analysis, study);
  Atlas atlas;
  atlas.mean = {common.mean(comm, study.reference), common.central.faces};
  std::vector<Indices> members(study.groups.size());
  for (const int specimen : study.studied) {
    if (study.group[specimen] >= 0) members[study.group[specimen]].push_back(specimen);
  }
  for (const Indices& group : members) atlas.group_means.push_back(common.mean(comm, group));
  for (const Morphospace& space : study.morphospaces) {
    atlas.modes.push_back(regress_on_scores(comm, common, study.reference, space));
  }
  return atlas;
}

}  // namespace morphvq
