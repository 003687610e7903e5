#include "morphvq/study/normal_offsets.hpp"

#include <Eigen/Geometry>

#include "morphvq/base/dense.hpp"
#include "morphvq/base/median.hpp"
#include "morphvq/mesh/geometry.hpp"

namespace morphvq {

NormalOffsets::NormalOffsets(const TriangleMesh& mean)
    : mean_(mean.vertices.cast<float>()),
      normals_(vertex_normals(mean).cast<float>()),
      motions_(7, mean_.rows()) {
  for (Index vertex = 0; vertex < mean_.rows(); ++vertex) {
    const Eigen::Vector3f place = mean_.row(vertex);
    const Eigen::Vector3f normal = normals_.row(vertex);
    motions_.col(vertex) << normal, place.cross(normal), place.dot(normal);
  }
}

Vector NormalOffsets::operator()(const Matrix& vertices) const {
  constexpr int rounds = 10;
  constexpr double deviations_per_median = 1.4826;  // For normal errors.
  constexpr double least_spread = 1e-6;             // Of √area.
  // Some motions leave a sphere or a plane where it is.
  constexpr double ridge = 1e-6;
  Vector offsets = (vertices - mean_).cwiseProduct(normals_).rowwise().sum();
  Vector weights = Vector::Ones(offsets.size());
  for (int round = 0; round < rounds; ++round) {
    const Matrix weighted = motions_ * weights.asDiagonal();
    MatrixD gram = product_transposed(weighted, motions_).cast<double>();
    gram.diagonal().array() += ridge * gram.trace();
    const Vector motion =
        solve_positive_definite(gram, (weighted * offsets).cast<double>()).cast<float>();
    offsets -= motions_.transpose() * motion;
    const Vector sizes = offsets.cwiseAbs();
    const auto spread = static_cast<float>(
        std::max(deviations_per_median * median({sizes.begin(), sizes.end()}), least_spread));
    weights = (1 + (sizes.array() / spread).square()).inverse();
  }
  return offsets;
}

}  // namespace morphvq
