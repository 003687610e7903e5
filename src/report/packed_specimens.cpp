#include "packed_specimens.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <set>

#include "coarse_mesh.hpp"
#include "morphvq/base/dense.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

struct EmbeddedMesh {
  TriangleMesh mesh;
  Matrix embedding;
};

EmbeddedMesh read_embedded_mesh(const Store& analysis, int specimen) {
  return {analysis.read<TriangleMesh>(specimen_path(specimen, "surface/mesh")),
          analysis.read<Matrix>(specimen_path(specimen, "surface/embedding"))};
}

Indices worst_fit_first(const std::vector<SpecimenSummary>& summaries) {
  Indices order = first_indices(std::ssize(summaries));
  std::ranges::stable_sort(order, std::greater(), [&](int specimen) {
    return std::pair(summaries[specimen].flagged, summaries[specimen].misfit);
  });
  return order;
}

/// The few that fit best, the best first.
std::vector<EmbeddedMesh> read_typical_specimens(const Store& analysis,
                                                 const Indices& worst_first) {
  std::vector<EmbeddedMesh> typical(std::min<std::size_t>(6, worst_first.size()));
  auto next = worst_first.rbegin();
  for (EmbeddedMesh& specimen : typical) specimen = read_embedded_mesh(analysis, *next++);
  return typical;
}

/// For each specimen. Those that the page shows first keep the most, however many there are.
Indices vertex_allowances(const Indices& worst_first) {
  constexpr int gallery_page = 24;
  const auto count = static_cast<int>(worst_first.size());
  const int most = std::clamp(400'000 / count, 4000, 12'000);
  Indices allowances(count, std::clamp(1'000'000 / count, 100, most));
  for (int i = 0; i < std::min(gallery_page, count); ++i) allowances[worst_first[i]] = most;
  allowances[worst_first.back()] = most;
  return allowances;
}

/// Principal axes as the columns of a rotation. An open surface, such as a crown, faces the eye.
Eigen::Matrix3d viewing_axes(const TriangleMesh& mesh) {
  Eigen::Matrix3d axes =
      symmetric_eigen(row_gram(mesh.vertices.transpose())).vectors.rowwise().reverse();
  if (vertex_normals(mesh).colwise().sum().dot(axes.col(2)) < 0) axes.col(2) *= -1;
  axes.col(1) = axes.col(2).cross(axes.col(0));
  return axes;
}

/// The W that minimises ‖E W − X‖ over the specimens' embeddings E and positions X. An embedding
/// holds either a position on the limit shape or latent functions; both span smooth coordinates.
Matrix fit_places(const std::vector<EmbeddedMesh>& specimens, const Eigen::Matrix3d& axes) {
  const Index size = specimens.front().embedding.cols();
  MatrixD gram = MatrixD::Zero(size, size);
  MatrixD moments = MatrixD::Zero(size, 3);
  for (const auto& [mesh, embedding] : specimens) {
    gram += transposed_product(embedding, embedding).cast<double>();
    moments += transposed_product(embedding, (mesh.vertices * axes).cast<float>()).cast<double>();
  }
  constexpr double ridge = 1e-4;
  gram.diagonal().array() += ridge * gram.diagonal().maxCoeff();
  return solve_positive_definite(gram, moments).cast<float>();
}

FirstView first_view(const TriangleMesh& mesh, const Eigen::Matrix3d& axes) {
  const auto by_rows = axes.reshaped<Eigen::RowMajor>();
  const Point extents = (mesh.vertices * axes).cwiseAbs().colwise().maxCoeff();
  return {{by_rows.begin(), by_rows.end()},
          {extents.begin(), extents.end()},
          mesh.vertices.rowwise().norm().maxCoeff()};
}

PackedSpecimen pack_specimen(const EmbeddedMesh& specimen, const Matrix& to_places, Index count) {
  // Any first vertices of a stored mesh are an even sample of it.
  const Indices kept = first_indices(std::min(count, specimen.mesh.vertices.rows()));
  const CoarseMesh coarse = coarsen(specimen.mesh, kept);
  // The area is one, so this is about a thirtieth of an edge: too little to roughen the shading.
  const double step = 1 / (30 * std::sqrt(kept.size()));
  const Matrix places = product(specimen.embedding(coarse.vertices, Eigen::all), to_places);
  return {pack_array(specimen.mesh.vertices(coarse.vertices, Eigen::all), step),
          pack_array(coarse.faces.cast<double>(), 1), pack_array(places.cast<double>(), 2 * step)};
}

std::vector<PackedSpecimen> gather_on_root(const Communicator& comm,
                                           const std::vector<PackedSpecimen>& owned, int count) {
  std::vector<Bytes> outgoing(comm.size());
  for (const PackedSpecimen& specimen : owned) Packer{outgoing.front()}(specimen);
  const std::vector<Bytes> incoming = comm.exchange(std::move(outgoing));
  if (!comm.is_root()) return {};
  std::vector<Unpacker> from_rank(incoming.begin(), incoming.end());
  std::vector<PackedSpecimen> all(count);
  for (int specimen = 0; specimen < count; ++specimen) {
    from_rank[owner_of(comm, specimen)](all[specimen]);
  }
  return all;
}

}  // namespace

PackedSpecimens pack_specimens(const Communicator& comm, const Store& analysis,
                               const Study& study) {
  const auto count = static_cast<int>(study.names.size());
  const Indices worst_first = worst_fit_first(study.summaries);
  const Indices allowances = vertex_allowances(worst_first);
  const Indices owned = owned_shapes(comm, count);
  std::vector<PackedSpecimen> packed(owned.size());
  FirstView view;
  share_input_errors(comm, [&] {
    const std::vector<EmbeddedMesh> typical = read_typical_specimens(analysis, worst_first);
    const Eigen::Matrix3d axes = viewing_axes(typical.front().mesh);
    const Matrix to_places = fit_places(typical, axes);
    view = first_view(typical.front().mesh, axes);
    parallel_for(owned.size(), [&](int i) {
      packed[i] =
          pack_specimen(read_embedded_mesh(analysis, owned[i]), to_places, allowances[owned[i]]);
    });
  });
  return {view, worst_first, gather_on_root(comm, packed, count)};
}

PackedSpecimens pack_projection(const Store& analysis, const Projection& projection,
                                const NewSurfaceSource& surface_of) {
  const auto is_new = [&](int specimen) { return specimen >= projection.first_new; };
  Indices shown = worst_fit_first(projection.study.summaries);
  std::stable_partition(shown.begin(), shown.end(), is_new);
  const auto first_member = std::ranges::find_if_not(shown, is_new);
  const auto typical = read_typical_specimens(analysis, {first_member, shown.end()});
  const Eigen::Matrix3d axes = viewing_axes(typical.front().mesh);
  const Matrix to_places = fit_places(typical, axes);
  std::set<int> wanted(projection.nearest.begin(), projection.nearest.end());
  wanted.insert(shown.back());
  std::erase_if(shown,
                [&](int specimen) { return !is_new(specimen) && !wanted.contains(specimen); });

  const auto mesh_of = [&](int specimen) -> EmbeddedMesh {
    if (!is_new(specimen)) return read_embedded_mesh(analysis, specimen);
    SpecimenSurface surface = surface_of(specimen - projection.first_new);
    return {std::move(surface.mesh), std::move(surface.embedding)};
  };
  const Indices allowances = vertex_allowances(first_indices(std::ssize(shown)));
  std::vector<PackedSpecimen> meshes(projection.study.names.size());
  parallel_for(shown.size(), [&](int i) {
    meshes[shown[i]] = pack_specimen(mesh_of(shown[i]), to_places, allowances[i]);
  });
  return {first_view(typical.front().mesh, axes), shown, std::move(meshes)};
}

}  // namespace morphvq
