#include <fmt/format.h>

#include <Eigen/LU>
#include <cmath>

#include "morphvq/base/dense.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/mesh/file_order.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/remesh.hpp"
#include "morphvq/mesh/repair.hpp"
#include "morphvq/mesh/vertex_order.hpp"
#include "morphvq/parallel/forked_loop.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/stages.hpp"

namespace morphvq {
namespace {

PreparedSurface prepare_surface(const RepairedMesh& repaired, int vertices) {
  PreparedSurface surface;
  surface.mesh = in_farthest_point_order(remesh(repaired.mesh, vertices));
  surface.frame = {.centre = surface_centroid(surface.mesh),
                   .scale = std::sqrt(surface_area(surface.mesh))};
  surface.mesh.vertices =
      (surface.mesh.vertices.rowwise() - surface.frame.centre) / surface.frame.scale;
  surface.summary = {.flagged = repaired.is_broken(),
                     .area = surface_area(repaired.mesh),
                     .notes = repaired.notes};
  return surface;
}

/// Ties the later stages to these very bytes: another processor may give a basis other signs.
void add_as_result(const Job& job, auto checkpoint) {
  ShapeTable<Digest> digests(job.size());
  for (const int shape : job.owned()) digests[shape] = checkpoint(job, shape).digest().value_or(0);
  share_with_all(job.comm, digests);
  job.checkpoints.add_result(checksum_of_values(digests));
}

Eigenbasis basis_of(const Job& job, int shape) {
  const TriangleMesh mesh = surface_checkpoint(job, shape).load().mesh;
  try {
    return eigenbasis(mesh, job.settings.eigenpairs);
  } catch (const std::exception& error) {
    throw std::runtime_error(
        fmt::format("{}: {}. Look at it with `morphvq inspect`, and mend it or leave it out: a run "
                    "keeps its work on the others.",
                    job.collection.files[shape], error.what()));
  }
}

}  // namespace

Checkpoint<TriangleMesh> original_checkpoint(const Job& job, int shape) {
  return specimen_checkpoint<TriangleMesh>(job, shape, "original", job.collection.checksums[shape]);
}

Checkpoint<PreparedSurface> surface_checkpoint(const Job& job, int shape) {
  return specimen_checkpoint<PreparedSurface>(
      job, shape, "surface",
      checksum_of_values(job.collection.checksums[shape], job.settings.vertices));
}

Checkpoint<Eigenbasis> basis_checkpoint(const Job& job, int shape) {
  return specimen_checkpoint<Eigenbasis>(
      job, shape, "basis",
      checksum_of_values(surface_checkpoint(job, shape).digest().value_or(0),
                         job.settings.eigenpairs));
}

void prepare_stage(const Job& job, RunState& /*state*/, const Progress& progress) {
  const Indices shapes = unfinished_shapes(job, [&](int shape) {
    return job.checkpoints.has(surface_checkpoint(job, shape)) &&
           job.checkpoints.has(original_checkpoint(job, shape));
  });
  share_input_errors(job.comm, [&] {
    parallel_for(shapes.size(), progress, [&](int i) {
      const int shape = shapes[i];
      const TriangleMesh raw = read_mesh_in_lps(job.collection.files[shape]);
      const RepairedMesh repaired = repair(raw);
      original_checkpoint(job, shape).save(in_file_order(repaired.mesh, raw.vertices));
      surface_checkpoint(job, shape).save(prepare_surface(repaired, job.settings.vertices));
    });
  });
  add_as_result(job, surface_checkpoint);
}

void eigenbasis_stage(const Job& job, RunState& /*state*/, const Progress& progress) {
  const Indices shapes = without_checkpoint(job, basis_checkpoint);
  // SLEPc is not thread-safe.
  forked_for(shapes.size(), progress,
             [&](int i) { basis_checkpoint(job, shapes[i]).save(basis_of(job, shapes[i])); });
  add_as_result(job, basis_checkpoint);
}

void turn_mesh(TriangleMesh& mesh, const Eigen::Matrix3d& turn) {
  mesh.vertices *= turn;
  if (turn.determinant() < 0) mesh.faces.col(1).swap(mesh.faces.col(2));
}

PreparedSurface load_posed_surface(const Job& job, const RunState& state, int shape) {
  PreparedSurface surface = surface_checkpoint(job, shape).load();
  surface.frame.pose = state.alignment.poses[shape];
  turn_mesh(surface.mesh, surface.frame.pose);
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
