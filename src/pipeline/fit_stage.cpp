#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "morphvq/latent/shape_differences.hpp"
#include "morphvq/maps/embedded_surface.hpp"
#include "morphvq/mesh/geometry.hpp"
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

/// The panel's most central members as they were posed, if this rank has a fragment to lay on them.
std::vector<OrientedSamples> surfaces_for_fragments(const Job& job, const RunState& state) {
  constexpr std::size_t most_members = 8;
  std::vector<OrientedSamples> surfaces;
  if (std::ranges::none_of(job.owned(), [&](int shape) { return state.summaries[shape].partial; }))
    return surfaces;
  for (const int member : state.panel_specimens) {
    if (surfaces.size() == most_members) break;
    const TriangleMesh mesh = load_posed_surface(job, state, member).mesh;
    surfaces.push_back({mesh.vertices.cast<float>(), vertex_normals(mesh).cast<float>()});
  }
  return surfaces;
}

/// Centred and scaled as if it were whole, a fragment starts far from its place. This moves it, and
/// its pinned points, to where it lies on the member that it fits best.
SurfaceFields laid_on_panel(SurfaceFields fields, Matrix& pinned,
                            const std::vector<OrientedSamples>& members) {
  Overlay best = lay_onto({fields.positions, fields.normals}, members.front());
  for (std::size_t member = 1; member < members.size(); ++member) {
    Overlay overlay = lay_onto({fields.positions, fields.normals}, members[member]);
    if (overlay.from_laid.mean() < best.from_laid.mean()) best = std::move(overlay);
  }
  const Similarity& map = best.map;
  const auto moved = [&](const Matrix& points) -> Matrix {
    return ((map.scale * points.cast<double>() * map.turn).rowwise() + map.shift).cast<float>();
  };
  Matrix positions = moved(fields.positions);
  fields.turn(map.turn);
  fields.positions = std::move(positions);
  if (pinned.size() > 0) pinned = moved(pinned);
  return fields;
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
  const auto fit_to_limit_shape = [&](int shape, const SurfaceFields& fields, const Hints& hints) {
    return panel ? panel->fit(fields, settings.zoomout.last_size, hints)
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

  const std::vector<OrientedSamples> panel_surfaces = surfaces_for_fragments(job, state);
  const Indices owned = without_checkpoint(job, fit_checkpoint);
  parallel_for(owned.size(), progress, [&](int i) {
    const int shape = owned[i];
    const PreparedSurface surface = load_posed_surface(job, state, shape);
    const TriangleMesh& mesh = surface.mesh;
    const SurfaceFields fields = load_fields(job, state, shape, mesh);
    Hints hints = guide_pins(guides, job.collection.names[shape], surface.frame, guide_places);
    hints.partial = panel && state.summaries[shape].partial;
    LatentFit fit =
        hints.partial
            ? fit_to_limit_shape(shape, laid_on_panel(fields, hints.pinned, panel_surfaces), hints)
            : fit_to_limit_shape(shape, fields, hints);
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
