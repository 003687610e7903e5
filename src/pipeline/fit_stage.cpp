#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "morphvq/latent/shape_differences.hpp"
#include "morphvq/maps/embedded_surface.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/stages.hpp"

namespace morphvq {
namespace {

/// The specimens that are not flagged, or all if none is left.
Indices sound_specimens(const RunState& state) {
  Indices all(state.summaries.size());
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
  ShapeExchange(job.comm, state.panel_specimens).fetch(members);
  std::vector<PanelMember> panel;
  for (const int shape : state.panel_specimens) panel.push_back(std::move(members[shape]));
  return panel;
}

/// Without anchors there is nothing to register: the limit shape's own basis stands, and points
/// correspond where their latent functions agree.
LatentFit intrinsic_fit(const SurfaceFields& surface, const Matrix& latent_basis) {
  return {with_latent_functions(Matrix(surface.size(), 0), surface.basis.vectors, latent_basis, 1),
          latent_basis};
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
  std::optional<FrozenPanel> panel;
  if (settings.anchored) {
    state.panel = freeze_panel(job, state);
    panel.emplace(job.device, state.panel, settings.registration, settings.panel);
  }
  const auto fit_to_limit_shape = [&](int shape, const SurfaceFields& fields) {
    return panel ? panel->fit(fields, settings.zoomout.last_size)
                 : intrinsic_fit(fields, state.limit_shape.bases[shape]);
  };

  // The dense variables follow the first samples of the most central specimen.
  const int central = state.panel_specimens.front();
  ShapeTable<Matrix> sites(job.size());
  if (owner_of(job.comm, central) == job.comm.rank()) {
    const SurfaceFields fields =
        load_fields(job, state, central, load_posed_surface(job, state, central).mesh);
    sites[central] = fit_to_limit_shape(central, fields)
                         .embedding.topRows(std::min(settings.dense_points, fields.size()));
  }
  ShapeExchange(job.comm, {central}).fetch(sites);

  const Indices owned = without_checkpoint(job, fit_checkpoint);
  parallel_for(owned.size(), progress, [&](int i) {
    const int shape = owned[i];
    const TriangleMesh mesh = load_posed_surface(job, state, shape).mesh;
    const SurfaceFields fields = load_fields(job, state, shape, mesh);
    LatentFit fit = fit_to_limit_shape(shape, fields);
    SpecimenVariables variables{
        .latent_basis = fit.latent_basis,
        .area_difference = area_difference(fit.latent_basis),
        .conformal_difference =
            conformal_difference(fit.latent_basis, fields.basis.values, state.limit_shape.spectrum),
        .dense_points = interpolate_on_faces(
            mesh.faces, fields.positions,
            locate_in_embedding(job.device, mesh.faces, fit.embedding, sites[central])),
        .pseudolandmarks = fields.positions(state.alignment.pseudolandmarks[shape], Eigen::all)};
    fit_checkpoint(job, shape)
        .save({state.descriptors[shape], std::move(fit.embedding), std::move(variables),
               std::exchange(state.maps[shape], {})});
  });
}

}  // namespace morphvq
