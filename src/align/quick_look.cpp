#include "morphvq/align/quick_look.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/align/rough_poses.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/sampling.hpp"
#include "morphvq/parallel/pair_graph.hpp"

namespace morphvq {
namespace {

/// The lengths of the principal axes, and quantiles of the distance from the centre.
Vector proportions(const Matrix& positions) {
  constexpr int quantiles = 8;
  Vector radii = positions.rowwise().norm();
  std::sort(radii.begin(), radii.end());
  Vector signature(3 + quantiles);
  signature.head(3) = principal_axes(normalised_cloud(positions)).lengths.cast<float>();
  for (int i = 0; i < quantiles; ++i) {
    signature[3 + i] = radii[(2 * i + 1) * radii.size() / (2 * quantiles)];
  }
  return signature;
}

}  // namespace

OrientedSamples sample_surface(const TriangleMesh& mesh) {
  constexpr int candidates = 8000;
  constexpr int kept = 1000;
  const VectorD areas = face_areas(mesh);
  const double area = areas.sum();
  const Point centre = surface_centroid(mesh);
  const Points normals = vertex_normals(mesh);
  Random random(0, "surface samples");
  Points positions(candidates, 3);
  Points directions = Points::Zero(candidates, 3);
  int face = 0;
  double covered = areas[0];
  for (int i = 0; i < candidates; ++i) {
    while (covered < (i + 0.5) / candidates * area) covered += areas[++face];
    const auto [low, high] = std::minmax({random.uniform(), random.uniform()});
    const SurfacePoint point{face, {low, high - low, 1 - high}};
    positions.row(i) = (position(mesh, point) - centre) / std::sqrt(area);
    for (int corner = 0; corner < 3; ++corner) {
      directions.row(i) += point.weights[corner] * normals.row(mesh.faces(face, corner));
    }
    directions.row(i).normalize();
  }
  const Indices even = farthest_points(positions, kept);
  return {positions(even, Eigen::all).cast<float>(), directions(even, Eigen::all).cast<float>()};
}

std::optional<Hands> quick_hands(const Communicator& comm,
                                 const ShapeTable<OrientedSamples>& samples,
                                 const std::vector<Side>& sides) {
  constexpr int neighbours = 3;
  if (samples.size() < 3) return std::nullopt;
  const Matrix signatures = rows_of_all(
      comm, samples.size(), [&](int shape) { return proportions(samples[shape].positions); });
  const RoughPoses rough = rough_poses(comm, samples, neighbour_pairs(comm, signatures, neighbours),
                                       sides, 0, ignore_progress);
  if (!rough.handed) return std::nullopt;
  return rough.hands;
}

}  // namespace morphvq
