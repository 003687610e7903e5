#include "morphvq/maps/deformation.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/base/dense.hpp"

namespace morphvq {
namespace {

Vector salience_of(const SurfaceFields& surface, Index count) {
  const auto of = [count](const Matrix& field) { return field.col(0).head(count).array(); };
  return (0.5F * of(surface.min_curvature).abs() + 0.25F * of(surface.max_curvature) +
          0.25F * of(surface.curvature).abs().min(2.0F))
      .exp();
}

/// Of the matches from the first rows of `from`. Eigen's norm of a short row is several times
/// slower.
Vector squared_lengths(const Matrix& from, const Matrix& to, const Indices& matches) {
  const Index columns = from.cols();
  Vector squares(matches.size());
  for (Index i = 0; i < squares.size(); ++i) {
    const float* a = &from(i, 0);
    const float* b = &to(matches[i], 0);
    Eigen::Array4f sums = Eigen::Array4f::Zero();
    Index k = 0;
    for (; k + 4 <= columns; k += 4) {
      sums += (Eigen::Array4f::Map(a + k) - Eigen::Array4f::Map(b + k)).square();
    }
    float sum = sums.sum();
    for (; k < columns; ++k) sum += (a[k] - b[k]) * (a[k] - b[k]);
    squares[i] = sum;
  }
  return squares;
}

}  // namespace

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

void add_pull(Matrix& pull, const Matrix& features, const Matrix& partner,
              const Indices& to_partner, const Indices& from_partner, double strictness) {
  // Sums of multiples of 2⁻¹⁴ are exact in single precision, so the pulls, and with them the
  // teacher of the network, do not depend on which rank adds which pair.
  constexpr float steps_per_unit = 16384;
  const Vector squares = squared_lengths(features, partner, to_partner);
  const float mean_length = 1e-6F + squares.cwiseSqrt().mean();
  const auto sharpness = static_cast<float>(std::pow(strictness / mean_length, 2));
  const auto steps_of = [&](const Vector& squared, float share) -> Vector {
    return share * steps_per_unit / (1 + sharpness * squared.array());
  };
  const auto add = [&](int point, int match, float steps) {
    const Eigen::Array<float, 1, 4> target(partner(match, 0), partner(match, 1), partner(match, 2),
                                           1);
    pull.block<1, 4>(point, 0).array() += (steps * target).rint() * (1 / steps_per_unit);
  };
  const Vector forward = steps_of(squares, 1);
  const Vector backward = steps_of(squared_lengths(partner, features, from_partner),
                                   static_cast<float>(to_partner.size()) /
                                       std::max(1.0F, static_cast<float>(from_partner.size())));
  for (int i = 0; i < std::ssize(to_partner); ++i) add(i, to_partner[i], forward[i]);
  for (int j = 0; j < std::ssize(from_partner); ++j) add(from_partner[j], j, backward[j]);
}

Deformation fit_deformation(const SurfaceFields& surface, const Matrix& pull, int size,
                            double stiffness) {
  const Index count = pull.rows();
  const Index unknowns = 3 + size;
  const auto X = surface.positions.topRows(count);
  const Vector salience = salience_of(surface, count);
  const Vector matches = salience.cwiseProduct(pull.col(3));
  // One product gives both the normal matrix and the right-hand side.
  Matrix design(count, unknowns);
  design << X, surface.basis.vectors.topLeftCorner(count, size);
  Matrix weighted(count, unknowns + 3);
  weighted.leftCols(unknowns) = matches.asDiagonal() * design;
  weighted.rightCols(3) = salience.asDiagonal() * pull.leftCols(3) - matches.asDiagonal() * X;
  MatrixD system = transposed_product(design, weighted).cast<double>() / matches.sum();

  // A coordinate function has a Dirichlet energy of about 2/3 on a surface of unit area.
  system.diagonal().head(3).array() += stiffness * 2 / 3;
  system.diagonal().tail(size) += stiffness * surface.basis.values.head(size).cast<double>();
  return {solve_positive_definite(system.leftCols(unknowns), system.rightCols(3)).cast<float>()};
}

}  // namespace morphvq
