#include "morphvq/analysis/landmark_patch.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/cpu/cpu_device.hpp"
#include "morphvq/maps/embedded_surface.hpp"
#include "morphvq/maps/matches.hpp"
#include "morphvq/mesh/geometry.hpp"

namespace morphvq {
namespace {

// Of the patches' Gaussians, in √area. A patch is cut at two widths, and sought within three or so.
constexpr double broad_width = 0.03;
constexpr double fine_width = 0.012;
constexpr Index most_patch_points = 128;
constexpr Index most_target_points = 1024;

/// The first of them, which are an even sample.
Indices vertices_within(const Points& vertices, const Point& centre, double radius, Index most) {
  Indices found;
  for (int vertex = 0; vertex < vertices.rows() && std::ssize(found) < most; ++vertex) {
    if ((vertices.row(vertex) - centre).squaredNorm() < radius * radius) found.push_back(vertex);
  }
  return found;
}

Vector falling_weights(const Points& points, const Point& centre, double width) {
  const VectorD distances = (points.rowwise() - centre).rowwise().norm();
  const VectorD weights = (-0.5 * (distances / width).array().square()).exp();
  return (weights / weights.sum()).cast<float>();
}

struct SettledPatch {
  Eigen::RowVectorXf shift;
  Indices matches;  ///< None if the patch was left where it started.
};

/// Iterated nearest neighbours, by a shift of all columns. Long matches count for less.
SettledPatch settle(const Patch& patch, const Matrix& target, Eigen::RowVectorXf start) {
  constexpr int iterations = 5;
  constexpr Index least_points = 12;  // Fewer would settle on the samples, not on the relief.
  SettledPatch settled{std::move(start), {}};
  if (std::min(patch.rows.rows(), target.rows()) < least_points) return settled;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const Matrix shifted = patch.rows.rowwise() + settled.shift;
    // Too small a search for a GPU.
    settled.matches = match_clouds(kernels::cpu_device(), shifted, target).p2p_12;
    const Matrix gaps = target(settled.matches, Eigen::all) - shifted;
    const Vector squares = gaps.rowwise().squaredNorm();
    const Vector weights = patch.weights.array() / (squares.array() + squares.mean() + 1e-12F);
    settled.shift += weights.transpose() * gaps / weights.sum();
  }
  return settled;
}

Point settle_finely(const LandmarkRelief& relief, const ScanDetail& detail, const Point& estimate) {
  const Matrix target = detail.within(estimate, 3 * fine_width, most_target_points);
  Eigen::RowVectorXf start = Eigen::RowVectorXf::Zero(target.cols());
  start.head(3) = (estimate - relief.foot).cast<float>();
  return relief.foot + settle(relief.fine, target, start).shift.head(3).cast<double>();
}

}  // namespace

ScanDetail::ScanDetail(const SpecimenSurface& surface) {
  constexpr Index most_faces = 400'000;  // More would not fit into a patch's samples.
  constexpr double normal_weight = 0.03;
  const TriangleMesh& scan = surface.original;
  const Index stride = 1 + scan.faces.rows() / most_faces;
  Matrix faces(scan.faces.rows() / stride, 6);
  for (Index row = 0; row < faces.rows(); ++row) {
    const auto corner = [&](int k) -> Point {
      return scan.vertices.row(scan.faces(row * stride, k));
    };
    const Point normal = (corner(1) - corner(0)).cross(corner(2) - corner(0)).normalized();
    faces.row(row)
        << surface.frame.to_common((corner(0) + corner(1) + corner(2)) / 3).cast<float>(),
        (normal_weight * normal * surface.frame.pose).cast<float>();
  }
  Indices order(faces.rows());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) { return faces(a, 0) < faces(b, 0); });
  faces_ = faces(order, Eigen::all);
}

Matrix ScanDetail::within(const Point& centre, double radius, Index most) const {
  const auto x = faces_.col(0);
  const auto first_at = [&](double place) {
    return static_cast<int>(std::lower_bound(x.begin(), x.end(), place) - x.begin());
  };
  const Eigen::RowVector3f middle = centre.cast<float>();
  Indices found;
  for (int face = first_at(centre.x() - radius), end = first_at(centre.x() + radius); face < end;
       ++face) {
    if ((faces_.block<1, 3>(face, 0) - middle).squaredNorm() < radius * radius)
      found.push_back(face);
  }
  Matrix rows(std::min(most, std::ssize(found)), faces_.cols());
  for (Index row = 0; row < rows.rows(); ++row) {
    rows.row(row) = faces_.row(found[row * found.size() / rows.rows()]);
  }
  return rows;
}

LandmarkRelief relief_around(const SpecimenSurface& surface, const ScanDetail& detail,
                             const Point& foot) {
  const Indices near =
      vertices_within(surface.mesh.vertices, foot, 2 * broad_width, most_patch_points);
  const Points points = surface.mesh.vertices(near, Eigen::all);
  const Vector weights = falling_weights(points, foot, broad_width);
  const Matrix faces = detail.within(foot, 2 * fine_width, most_patch_points);
  return {.foot = foot,
          .middle = weights.cast<double>().transpose() * points,
          .broad = {surface.embedding(near, Eigen::all), weights},
          .fine = {faces, falling_weights(faces.leftCols(3).cast<double>(), foot, fine_width)}};
}

Points settle_landmarks(kernels::Device& device, const std::vector<LandmarkRelief>& reliefs,
                        Matrix embedded, const SpecimenSurface& surface, const ScanDetail& detail,
                        Points estimates) {
  const Points& vertices = surface.mesh.vertices;
  for (Index i = 0; i < estimates.rows(); ++i) {
    const LandmarkRelief& relief = reliefs[i];
    const Indices near =
        vertices_within(vertices, estimates.row(i), 3.3 * broad_width, most_target_points);
    const auto [shift, matches] = settle(relief.broad, surface.embedding(near, Eigen::all),
                                         Eigen::RowVectorXf::Zero(embedded.cols()));
    if (matches.empty()) continue;
    embedded.row(i) += shift;
    estimates.row(i) = relief.foot - relief.middle;
    for (Index row = 0; row < std::ssize(matches); ++row) {
      estimates.row(i) += relief.broad.weights[row] * vertices.row(near[matches[row]]);
    }
  }
  // The landmark's own match can jump to a like point on a thin wall; its patch's mean cannot, but
  // is blind to a change of shape. Halfway is better than either.
  const auto found = locate_in_embedding(device, surface.mesh.faces, surface.embedding, embedded);
  for (Index i = 0; i < estimates.rows(); ++i) {
    const Point halfway = (estimates.row(i) + position(surface.mesh, found[i])) / 2;
    estimates.row(i) = settle_finely(reliefs[i], detail, halfway);
  }
  return estimates;
}

}  // namespace morphvq
