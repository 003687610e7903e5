#include "morphvq/analysis/landmark_patch.hpp"

#include "kernels/cpu/cpu_device.hpp"
#include "morphvq/maps/matches.hpp"

namespace morphvq {
namespace {

constexpr double patch_width = 0.03;  // Of its Gaussian, in √area.

/// The first of them, which are an even sample.
Indices vertices_within(const Points& vertices, const Point& centre, double radius, Index most) {
  Indices found;
  for (int vertex = 0; vertex < vertices.rows() && std::ssize(found) < most; ++vertex) {
    if ((vertices.row(vertex) - centre).squaredNorm() < radius * radius) found.push_back(vertex);
  }
  return found;
}

}  // namespace

LandmarkPatch patch_around(const SpecimenSurface& surface, const Point& centre) {
  constexpr Index most_points = 128;
  const Indices near = vertices_within(surface.mesh.vertices, centre, 2 * patch_width, most_points);
  const VectorD distances =
      (surface.mesh.vertices(near, Eigen::all).rowwise() - centre).rowwise().norm();
  const VectorD weights = (-0.5 * (distances / patch_width).array().square()).exp();
  return {surface.embedding(near, Eigen::all), (weights / weights.sum()).cast<float>()};
}

Eigen::RowVectorXf settle_patch(const LandmarkPatch& patch, const SpecimenSurface& surface,
                                const Point& estimate) {
  constexpr int iterations = 5;
  constexpr Index most_points = 1024;
  constexpr Index least_points = 12;  // Fewer would settle on the vertices, not on the relief.
  Eigen::RowVectorXf shift = Eigen::RowVectorXf::Zero(surface.embedding.cols());
  const Matrix target = surface.embedding(
      vertices_within(surface.mesh.vertices, estimate, 3.3 * patch_width, most_points), Eigen::all);
  if (std::min(patch.rows.rows(), target.rows()) < least_points) return shift;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    // Too small a search for a GPU.
    const Indices nearest =
        match_clouds(kernels::cpu_device(), patch.rows.rowwise() + shift, target).p2p_12;
    shift = patch.weights.transpose() * (target(nearest, Eigen::all) - patch.rows);
  }
  return shift;
}

}  // namespace morphvq
