#include <algorithm>
#include <numeric>
#include <utility>

#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/guides.hpp"
#include "morphvq/pipeline/specimen_fitter.hpp"

namespace morphvq {
namespace {

/// The specimens of the model that are not flagged, or all if none is left.
Indices sound_specimens(const RunState& state) {
  Indices all(state.signatures.rows());
  std::iota(all.begin(), all.end(), 0);
  Indices sound = all;
  std::erase_if(sound, [&](int shape) { return state.summaries[shape].flagged; });
  return sound.empty() ? all : sound;
}

std::vector<PanelMember> freeze_panel(const Job& job, const RunState& state) {
  ShapeTable<PanelMember> members(job.size());
  for (const int shape : state.panel_specimens) {
    if (owner_of(job.comm, shape) != job.comm.rank()) continue;
    members[shape] =
        panel_member(load_fields(job, state, shape, load_posed_surface(job, state, shape).mesh),
                     state.deformations[shape], state.limit_shape.bases[shape],
                     job.settings.registration, job.settings.panel);
  }
  // If every rank fetched a member, its owner would pack and send a copy for each of them.
  std::vector<PanelMember> panel;
  for (const int shape : state.panel_specimens) {
    panel.push_back(job.comm.broadcast(members[shape], owner_of(job.comm, shape)));
  }
  return panel;
}

/// The network meets the specimens that were set aside only now.
void describe_remaining(const Job& job, RunState& state) {
  Indices shapes = job.owned();
  std::erase_if(shapes, [&](int shape) {
    return !job.settings.learn || state.descriptors[shape].size() > 0;
  });
  parallel_for(shapes.size(), [&](int i) {
    state.descriptors[shapes[i]] = describe_shape(job, state, shapes[i]);
  });
}

/// The panel's most central members as they were posed, if this rank has a fragment to lay on them.
std::vector<OrientedSamples> surfaces_for_fragments(const Job& job, const RunState& state) {
  std::vector<OrientedSamples> surfaces;
  if (std::ranges::none_of(job.owned(), [&](int shape) { return state.summaries[shape].partial; }))
    return surfaces;
  for (const int member : state.panel_specimens) {
    if (surfaces.size() == members_for_fragments) break;
    surfaces.push_back(oriented_vertices(load_posed_surface(job, state, member).mesh));
  }
  return surfaces;
}

}  // namespace

Checkpoint<FittedSpecimen> fit_checkpoint(const Job& job, int shape) {
  return specimen_checkpoint<FittedSpecimen>(job, shape, "fit", job.checkpoints.key("fit"));
}

void fit_stage(const Job& job, RunState& state, const Progress& progress) {
  const Settings& settings = job.settings;
  state.samples.clear();
  state.panel_specimens = choose_panel(state.signatures, sound_specimens(state),
                                       settings.anchored ? settings.panel.members : 1);
  if (settings.anchored) state.panel = freeze_panel(job, state);
  describe_remaining(job, state);
  const SpecimenFitter fitter(job, state, surfaces_for_fragments(job, state));
  // Rows of one shape's embedding, on every rank.
  const auto shared_rows = [&](int shape, const auto& select) {
    Matrix rows;
    if (owner_of(job.comm, shape) == job.comm.rank()) {
      const PreparedSurface surface = load_posed_surface(job, state, shape);
      rows = select(surface, fitter.embedding(shape, surface.mesh));
    }
    return job.comm.broadcast(rows, owner_of(job.comm, shape));
  };

  // The dense variables follow the first samples of the most central specimen.
  state.dense_sites = shared_rows(
      state.panel_specimens.front(),
      [&](const PreparedSurface&, const Matrix& embedding) -> Matrix {
        return embedding.topRows(std::min<Index>(settings.dense_points, embedding.rows()));
      });
  const std::vector<LandmarkSet>& guides = job.collection.guides;
  Matrix guide_places;
  if (!guides.empty()) {
    guide_places = shared_rows(job.collection.find(guides.front().specimen),
                               [&](const PreparedSurface& surface, const Matrix& embedding) {
                                 return embed_guides(guides.front(), surface, embedding);
                               });
  }

  const Indices owned = without_checkpoint(job, fit_checkpoint);
  parallel_for(owned.size(), progress, [&](int i) {
    const int shape = owned[i];
    FittedSpecimen fit = fitter.fit(shape, guide_places);
    fit.maps = std::exchange(state.maps[shape], {});
    fit_checkpoint(job, shape).save(fit);
  });
}

}  // namespace morphvq
