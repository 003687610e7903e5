#include "morphvq/stats/bending_energy.hpp"

#include <lapacke.h>

#include <stdexcept>

#include "morphvq/base/dense.hpp"
#include "morphvq/base/double_products.hpp"

namespace morphvq {
namespace {

/// A⁻¹ B for a positive definite A, and B a vector or symmetric. Thousands of semilandmarks make
/// these systems too large for Eigen's portable code.
MatrixD solve_by_lapack(MatrixD A, MatrixD B) {
  const auto n = static_cast<int>(A.rows());
  if (LAPACKE_dposv(LAPACK_COL_MAJOR, 'L', n, static_cast<int>(B.cols()), A.data(), n, B.data(),
                    n) != 0) {
    throw std::runtime_error("a thin-plate spline's system is not positive definite");
  }
  return B;
}

/// Orthonormal columns that span the affine functions on centred points of unit size. There are
/// fewer than four for points in a plane.
MatrixD affine_basis(const Points& points) {
  constexpr double flat = 1e-10;
  MatrixD functions(points.rows(), 4);
  functions << VectorD::Ones(points.rows()).normalized(), points;
  const SymmetricEigen eigen = symmetric_eigen(transposed_times(functions, functions));
  const Index rank = (eigen.values.array() > flat).count();
  return times(functions, eigen.vectors.rightCols(rank)) *
         eigen.values.tail(rank).cwiseSqrt().cwiseInverse().asDiagonal();
}

}  // namespace

BendingEnergy::BendingEnergy(const Points& reference) {
  constexpr double ridge = 1e-7;
  const Points points = (reference.rowwise() - reference.colwise().mean()).normalized();
  const Index count = points.rows();
  MatrixD K(count, count);
  for (Index i = 0; i < count; ++i) K.row(i) = -(points.rowwise() - points.row(i)).rowwise().norm();
  K.diagonal().array() += ridge;
  // With P = I − Q Qᵀ, B is the pseudoinverse of P K P, which is (P K P + Q Qᵀ)⁻¹ − Q Qᵀ.
  const MatrixD Q = affine_basis(points);
  K -= times(Q, transposed_times(Q, K));
  K -= times_transposed(times(K, Q), Q);
  const MatrixD affine = times_transposed(Q, Q);
  matrix_ = solve_by_lapack(K + affine, MatrixD::Identity(count, count)) - affine;
}

Points BendingEnergy::relaxation(const Points& points, const std::vector<Freedom>& freedoms) const {
  constexpr double ridge = 1e-6;  // The least energy of a bend is of the order of one.
  const Index count = std::ssize(freedoms);
  Points displacements = Points::Zero(points.rows(), 3);
  if (count == 0) return displacements;
  const MatrixD gradient = times(matrix_, points.rowwise() - points.colwise().mean());
  MatrixD system(count, count);
  MatrixD forces(count, 1);
  for (Index i = 0; i < count; ++i) {
    const auto& [point, direction] = freedoms[i];
    for (Index j = 0; j < count; ++j) {
      system(i, j) = matrix_(point, freedoms[j].point) * direction.dot(freedoms[j].direction);
    }
    system(i, i) += ridge;
    forces(i, 0) = -direction.dot(gradient.row(point));
  }
  const MatrixD steps = solve_by_lapack(std::move(system), std::move(forces));
  for (Index i = 0; i < count; ++i) {
    displacements.row(freedoms[i].point) += steps(i, 0) * freedoms[i].direction;
  }
  return displacements;
}

}  // namespace morphvq
