#pragma once
#include <Eigen/SparseCore>
#include <vector>

#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// P A Pᵀ = G Gᵀ for a sparse, symmetric, positive definite A, laid out for many solves.
///
/// Neighbouring columns of G have almost the same pattern. Kept in panels of four, they share one
/// row index and one load or store of the solution, and fill vector registers.
class SparseCholesky {
 public:
  /// Throws std::runtime_error if A is not positive definite.
  explicit SparseCholesky(const Eigen::SparseMatrix<double>& A);

  /// P, which keeps G sparse: row i of A is row order()[i] of G.
  [[nodiscard]] const Eigen::VectorXi& order() const { return order_; }

  /// Replaces x by (G Gᵀ)⁻¹ x.
  void solve_in_place(Eigen::Ref<VectorD> x) const;

 private:
  static constexpr int width = 4;

  /// Its rows under the diagonal block are those of rows_ and entries_ in [first, last).
  struct Panel {
    Eigen::Matrix4d inverse_diagonal;
    int first;
    int last;
  };

  void add_panel(const Eigen::SparseMatrix<double>& G, int column, Indices& slot_of_row);

  Eigen::VectorXi order_;
  std::vector<Panel> panels_;
  Indices rows_;
  std::vector<Eigen::Vector4d> entries_;
};

/// How many eigenvalues of a symmetric A lie below `bound`, by Sylvester's law of inertia.
[[nodiscard]] Index eigenvalues_below(const Eigen::SparseMatrix<double>& A, double bound);

}  // namespace morphvq
