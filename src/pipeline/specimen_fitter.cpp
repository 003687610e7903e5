#include "morphvq/pipeline/specimen_fitter.hpp"

#include <utility>

#include "morphvq/latent/shape_differences.hpp"
#include "morphvq/maps/embedded_surface.hpp"
#include "morphvq/pipeline/guides.hpp"

namespace morphvq {
namespace {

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

SpecimenFitter::SpecimenFitter(const Job& job, const RunState& state,
                               std::vector<OrientedSamples> central)
    : job_(job), state_(state), central_(std::move(central)) {
  if (job.settings.anchored) {
    panel_.emplace(job.device, state.panel, job.settings.registration, job.settings.panel);
  }
}

LatentFit SpecimenFitter::fit_fields(int shape, const SurfaceFields& fields, Hints hints) const {
  if (!panel_) return intrinsic_fit(fields, state_.limit_shape.bases[shape]);
  const int size = job_.settings.zoomout.last_size;
  if (!hints.partial) return panel_->fit(fields, size, hints);
  const SurfaceFields laid = laid_on_panel(fields, hints.pinned, central_);
  return panel_->fit(laid, size, hints);
}

Matrix SpecimenFitter::embedding(int shape, const TriangleMesh& posed) const {
  return fit_fields(shape, load_fields(job_, state_, shape, posed), {}).embedding;
}

FittedSpecimen SpecimenFitter::fit(int shape, const Matrix& guide_places) const {
  const PreparedSurface surface = load_posed_surface(job_, state_, shape);
  const Faces& faces = surface.mesh.faces;
  const SurfaceFields fields = load_fields(job_, state_, shape, surface.mesh);
  Hints hints =
      guide_pins(job_.collection.guides, job_.collection.names[shape], surface.frame, guide_places);
  hints.partial = state_.summaries[shape].partial;
  LatentFit fit = fit_fields(shape, fields, std::move(hints));
  SpecimenVariables variables{
      .latent_basis = fit.latent_basis,
      .area_difference = area_difference(fit.latent_basis),
      .conformal_difference =
          conformal_difference(fit.latent_basis, fields.basis.values, state_.limit_shape.spectrum),
      .dense_points = interpolate_on_faces(
          faces, fields.positions,
          locate_in_embedding(job_.device, faces, fit.embedding, state_.dense_sites)),
      .pseudolandmarks = fields.positions(state_.alignment.pseudolandmarks[shape], Eigen::all)};
  return {state_.descriptors[shape], std::move(fit.embedding), std::move(variables), {}};
}

}  // namespace morphvq
