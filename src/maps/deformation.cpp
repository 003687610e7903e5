#include "morphvq/maps/deformation.hpp"

#include <algorithm>

#include "morphvq/base/dense.hpp"

namespace morphvq {

Matrix latent_positions(const SurfaceFields& surface, const Deformation& deformation, int count) {
  count = std::min(count, surface.size());
  const auto X = surface.positions.topRows(count);
  const Matrix& c = deformation.coefficients;
  if (c.size() == 0) return X;
  const Index size = c.rows() - 3;
  return X + product(X, c.topRows(3)) +
         product(surface.basis.vectors.topLeftCorner(count, size), c.bottomRows(size));
}

Matrix no_pull(int points) { return Matrix::Zero(points, 4); }

void add_pull(Matrix& pull, const Matrix& partner, const Indices& to_partner,
              const Indices& from_partner) {
  const auto add = [&](int point, int match, float weight) {
    pull.block<1, 4>(point, 0) +=
        weight * Eigen::RowVector4f(partner(match, 0), partner(match, 1), partner(match, 2), 1);
  };
  const float backward =
      static_cast<float>(to_partner.size()) / static_cast<float>(from_partner.size());
  for (int i = 0; i < std::ssize(to_partner); ++i) add(i, to_partner[i], 1);
  for (int j = 0; j < std::ssize(from_partner); ++j) add(from_partner[j], j, backward);
}

Deformation fit_deformation(const SurfaceFields& surface, const Matrix& pull, int size,
                            double stiffness) {
  const Index count = pull.rows();
  const Index unknowns = 3 + size;
  const auto X = surface.positions.topRows(count);
  const auto matches = pull.col(3);
  // One product gives both the normal matrix and the right-hand side.
  Matrix design(count, unknowns);
  design << X, surface.basis.vectors.topLeftCorner(count, size);
  Matrix weighted(count, unknowns + 3);
  weighted.leftCols(unknowns) = matches.asDiagonal() * design;
  weighted.rightCols(3) = pull.leftCols(3) - matches.asDiagonal() * X;
  MatrixD system = transposed_product(design, weighted).cast<double>() / matches.sum();

  // A coordinate function has a Dirichlet energy of about 2/3 on a surface of unit area.
  system.diagonal().head(3).array() += stiffness * 2 / 3;
  system.diagonal().tail(size) += stiffness * surface.basis.values.head(size).cast<double>();
  return {solve_positive_definite(system.leftCols(unknowns), system.rightCols(3)).cast<float>()};
}

}  // namespace morphvq
