#include <fmt/format.h>

#include <Eigen/LU>
#include <cmath>

#include "morphvq/base/dense.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/remesh.hpp"
#include "morphvq/mesh/repair.hpp"
#include "morphvq/mesh/vertex_order.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/stages.hpp"

namespace morphvq {
namespace {

PreparedSurface prepare_surface(const std::string& file, int vertices) {
  constexpr double most_dropped_share = 0.1;
  RepairedMesh repaired = repair(read_mesh_in_lps(file));
  PreparedSurface surface;
  surface.mesh = in_farthest_point_order(remesh(repaired.mesh, vertices));
  surface.frame = {.centre = surface_centroid(surface.mesh),
                   .scale = std::sqrt(surface_area(surface.mesh))};
  surface.mesh.vertices =
      (surface.mesh.vertices.rowwise() - surface.frame.centre) / surface.frame.scale;
  surface.summary = {.flagged = repaired.dropped_share > most_dropped_share,
                     .area = surface_area(repaired.mesh),
                     .notes = std::move(repaired.notes)};
  surface.original = std::move(repaired.mesh);
  return surface;
}

Indices without_checkpoint(const Job& job, auto checkpoint) {
  Indices shapes = job.owned();
  std::erase_if(shapes, [&](int shape) { return checkpoint(job, shape).exists(); });
  return shapes;
}

}  // namespace

Checkpoint<PreparedSurface> surface_checkpoint(const Job& job, int shape) {
  return job.folder.specimen_checkpoint<PreparedSurface>(shape, "surface");
}

Checkpoint<Eigenbasis> basis_checkpoint(const Job& job, int shape) {
  return job.folder.specimen_checkpoint<Eigenbasis>(shape, "basis");
}

void prepare_stage(const Job& job, const Progress& progress) {
  const Indices shapes = without_checkpoint(job, surface_checkpoint);
  share_input_errors(job.comm, [&] {
    parallel_for(shapes.size(), progress, [&](int i) {
      surface_checkpoint(job, shapes[i])
          .save(prepare_surface(job.collection.files[shapes[i]], job.settings.vertices));
    });
  });
}

void eigenbasis_stage(const Job& job, const Progress& progress) {
  // SLEPc is not thread-safe, so this stage is parallel over ranks only.
  const Indices shapes = without_checkpoint(job, basis_checkpoint);
  double done = 0;
  for (const int shape : shapes) {
    try {
      basis_checkpoint(job, shape)
          .save(eigenbasis(surface_checkpoint(job, shape).load().mesh, job.settings.eigenpairs));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}: {}", job.collection.files[shape], error.what()));
    }
    progress(++done / static_cast<double>(shapes.size()));
  }
}

PreparedSurface load_posed_surface(const Job& job, const RunState& state, int shape) {
  PreparedSurface surface = surface_checkpoint(job, shape).load();
  surface.frame.pose = state.alignment.poses[shape];
  surface.mesh.vertices *= surface.frame.pose;
  if (surface.frame.pose.determinant() < 0)
    surface.mesh.faces.col(1).swap(surface.mesh.faces.col(2));
  return surface;
}

SurfaceFields load_fields(const Job& job, const RunState& state, int shape,
                          const TriangleMesh& mesh) {
  SurfaceFields fields = surface_fields(mesh, basis_checkpoint(job, shape).load());
  if (job.settings.anchored && state.descriptors[shape].size() > 0) {
    fields.descriptors = product(fields.basis.vectors, state.descriptors[shape]);
  }
  return fields;
}

}  // namespace morphvq
