#include "morphvq/study/common_mesh.hpp"

#include <algorithm>

#include "morphvq/base/dense.hpp"
#include "morphvq/maps/embedded_surface.hpp"
#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/creases.hpp"
#include "morphvq/mesh/remesh.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

/// A few thousand vertices serve a solid bone, but crumple the thin plates of a skull.
TriangleMesh lightest_faithful_mesh(const TriangleMesh& mesh) {
  constexpr int few = 3000;
  constexpr int many = 12000;
  constexpr double most_sharp_edges = 0.03;
  const auto with_at_most = [&](int count) {
    return mesh.vertices.rows() > count ? remesh(mesh, count) : mesh;
  };
  const TriangleMesh light = with_at_most(few);
  return sharp_edge_share(light) <= most_sharp_edges ? light : with_at_most(many);
}

/// Fills all but the specimens' vertices. Returns the triangulation's place in the embedding.
Matrix triangulate_central_specimen(const Store& analysis, CommonMesh& common) {
  const int central = analysis.read<Indices>("limit_shape/panel_specimens").front();
  const auto mesh = analysis.read<TriangleMesh>(specimen_path(central, "surface/mesh"));
  common.central = lightest_faithful_mesh(mesh);
  const SurfaceLocator locator(mesh);
  std::vector<SurfacePoint> feet;
  for (const auto vertex : common.central.vertices.rowwise()) {
    feet.push_back(locator.closest(vertex));
  }
  const auto at_feet = [&](const char* part) {
    return interpolate_on_faces(mesh.faces, analysis.read<Matrix>(specimen_path(central, part)),
                                feet);
  };
  const auto Y = analysis.read<Matrix>(specimen_path(central, "variables/latent_basis"));
  common.latent_functions = product(at_feet("basis/vectors").leftCols(Y.rows()), Y);
  return at_feet("surface/embedding");
}

Matrix locate_sites(kernels::Device& device, const Store& analysis, int specimen,
                    const Matrix& sites) {
  const auto mesh = analysis.read<TriangleMesh>(specimen_path(specimen, "surface/mesh"));
  const auto embedding = analysis.read<Matrix>(specimen_path(specimen, "surface/embedding"));
  return interpolate_on_faces(mesh.faces, mesh.vertices.cast<float>(),
                              locate_in_embedding(device, mesh.faces, embedding, sites));
}

Points about_centroid(const Points& points) { return points.rowwise() - points.colwise().mean(); }

/// The specimens start in one pose, so a few rounds settle the mean.
void superimpose_on_mean(const Communicator& comm, const Indices& owned, const Indices& reference,
                         CommonMesh& common) {
  constexpr int rounds = 3;
  Points target = about_centroid(common.central.vertices);
  common.central.vertices = target;
  const double size = target.norm();
  for (int round = 0; round < rounds; ++round) {
    if (round > 0) target = common.mean(comm, reference);
    parallel_for(owned.size(), [&](int i) {
      Matrix& vertices = common.vertices[owned[i]];
      const Points points = about_centroid(vertices.cast<double>());
      const Eigen::Matrix3d turn = nearest_rotation(points.transpose().lazyProduct(target));
      vertices = (points.lazyProduct(turn) * (size / points.norm())).cast<float>();
    });
  }
}

}  // namespace

Points CommonMesh::combine(const Communicator& comm, const Indices& specimens,
                           const VectorD& weights) const {
  Points sum = Points::Zero(central.vertices.rows(), 3);
  for (Index i = 0; i < weights.size(); ++i) {
    if (owner_of(comm, specimens[i]) != comm.rank()) continue;
    sum += weights[i] * vertices[specimens[i]].cast<double>();
  }
  comm.sum(std::span(sum.data(), sum.size()));
  return sum;
}

TriangleMesh CommonMesh::mean_shape(const Communicator& comm, const Indices& specimens) const {
  return {without_new_creases(central, mean(comm, specimens)), central.faces};
}

Points CommonMesh::mean(const Communicator& comm, const Indices& specimens) const {
  const Index count = std::ssize(specimens);
  return combine(comm, specimens, VectorD::Constant(count, 1 / static_cast<double>(count)));
}

Indices owned_among(const Communicator& comm, Indices specimens) {
  std::erase_if(specimens, [&](int specimen) { return owner_of(comm, specimen) != comm.rank(); });
  return specimens;
}

std::vector<Indices> members_of_groups(const Study& study) {
  std::vector<Indices> members(study.groups.size());
  for (const int specimen : study.studied) {
    if (study.group[specimen] >= 0) members[study.group[specimen]].push_back(specimen);
  }
  return members;
}

CommonMesh common_mesh(const Communicator& comm, kernels::Device& device, const Store& analysis,
                       const Study& study) {
  Indices needed;
  std::ranges::set_union(study.studied, study.reference, std::back_inserter(needed));
  const Indices owned = owned_among(comm, needed);
  CommonMesh common;
  common.vertices.resize(study.names.size());
  share_input_errors(comm, [&] {
    const Matrix sites = triangulate_central_specimen(analysis, common);
    parallel_for(owned.size(), [&](int i) {
      common.vertices[owned[i]] = locate_sites(device, analysis, owned[i], sites);
    });
  });
  superimpose_on_mean(comm, owned, study.reference, common);
  return common;
}

}  // namespace morphvq
