#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "morphvq/latent/shape_differences.hpp"
#include "morphvq/maps/embedded_surface.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/guides.hpp"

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
  ShapeExchange(job.comm, state.panel_specimens).fetch(members);
  std::vector<PanelMember> panel;
  for (const int shape : state.panel_specimens) panel.push_back(std::move(members[shape]));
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
  describe_remaining(job, state);
  const auto fit_to_limit_shape = [&](int shape, const SurfaceFields& fields, const Pins& pins) {
    return panel ? panel->fit(fields, settings.zoomout.last_size, pins)
                 : intrinsic_fit(fields, state.limit_shape.bases[shape]);
  };
  // Rows of one shape's embedding, on every rank.
  const auto shared_rows = [&](int shape, const auto& select) {
    ShapeTable<Matrix> rows(job.size());
    if (owner_of(job.comm, shape) == job.comm.rank()) {
      const PreparedSurface surface = load_posed_surface(job, state, shape);
      rows[shape] = select(
          surface,
          fit_to_limit_shape(shape, load_fields(job, state, shape, surface.mesh), {}).embedding);
    }
    ShapeExchange(job.comm, {shape}).fetch(rows);
    return rows[shape];
  };

  // The dense variables follow the first samples of the most central specimen.
  const Matrix sites = shared_rows(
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
    const PreparedSurface surface = load_posed_surface(job, state, shape);
    const TriangleMesh& mesh = surface.mesh;
    const SurfaceFields fields = load_fields(job, state, shape, mesh);
    LatentFit fit = fit_to_limit_shape(
        shape, fields,
        guide_pins(guides, job.collection.names[shape], surface.frame, guide_places));
    SpecimenVariables variables{
        .latent_basis = fit.latent_basis,
        .area_difference = area_difference(fit.latent_basis),
        .conformal_difference =
            conformal_difference(fit.latent_basis, fields.basis.values, state.limit_shape.spectrum),
        .dense_points =
            interpolate_on_faces(mesh.faces, fields.positions,
                                 locate_in_embedding(job.device, mesh.faces, fit.embedding, sites)),
        .pseudolandmarks = fields.positions(state.alignment.pseudolandmarks[shape], Eigen::all)};
    fit_checkpoint(job, shape)
        .save({state.descriptors[shape], std::move(fit.embedding), std::move(variables),
               std::exchange(state.maps[shape], {})});
  });
}

}  // namespace morphvq
