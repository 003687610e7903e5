#include "sparse_cholesky.hpp"

#include <Eigen/SparseCholesky>
#include <stdexcept>

namespace morphvq {

SparseCholesky::SparseCholesky(const Eigen::SparseMatrix<double>& A) {
  const Eigen::SimplicialLLT<Eigen::SparseMatrix<double>> factor(A);
  if (factor.info() != Eigen::Success) {
    throw std::runtime_error("a sparse system is not positive definite");
  }
  order_ = factor.permutationP().indices();
  const Eigen::SparseMatrix<double>& G = factor.matrixL().nestedExpression();
  entries_.reserve(G.nonZeros() / 2);
  Indices slot_of_row(G.rows(), -1);
  for (int column = 0; column < G.cols(); column += width) add_panel(G, column, slot_of_row);
}

void SparseCholesky::add_panel(const Eigen::SparseMatrix<double>& G, int column,
                               Indices& slot_of_row) {
  const auto first = static_cast<int>(rows_.size());
  Eigen::Matrix4d diagonal = Eigen::Matrix4d::Identity();
  for (int lane = 0; lane < width && column + lane < G.cols(); ++lane) {
    for (Eigen::SparseMatrix<double>::InnerIterator entry(G, column + lane); entry; ++entry) {
      const int row = entry.index();
      if (row < column + width) {
        diagonal(row - column, lane) = entry.value();
        continue;
      }
      if (slot_of_row[row] < first) {
        slot_of_row[row] = static_cast<int>(rows_.size());
        rows_.push_back(row);
        entries_.emplace_back(0, 0, 0, 0);
      }
      entries_[slot_of_row[row]][lane] = entry.value();
    }
  }
  Eigen::Matrix4d inverse = Eigen::Matrix4d::Identity();
  for (auto unit : inverse.colwise()) diagonal.triangularView<Eigen::Lower>().solveInPlace(unit);
  panels_.push_back({inverse, first, static_cast<int>(rows_.size())});
}

void SparseCholesky::solve_in_place(Eigen::Ref<VectorD> x) const {
  VectorD padded = VectorD::Zero(width * std::ssize(panels_));
  padded.head(x.size()) = x;
  // Through the members, every store would make the compiler load these addresses again.
  double* y = padded.data();
  const int* rows = rows_.data();
  const Eigen::Vector4d* entries = entries_.data();
  for (Index index = 0; index < std::ssize(panels_); ++index) {
    const Panel& panel = panels_[index];
    Eigen::Map<Eigen::Vector4d> block(y + width * index);
    const Eigen::Vector4d solved = panel.inverse_diagonal * block;
    block = solved;
    for (int slot = panel.first; slot < panel.last; ++slot) {
      y[rows[slot]] -= entries[slot].dot(solved);
    }
  }
  for (Index index = std::ssize(panels_) - 1; index >= 0; --index) {
    const Panel& panel = panels_[index];
    Eigen::Map<Eigen::Vector4d> block(y + width * index);
    Eigen::Vector4d rest = block;
    for (int slot = panel.last - 1; slot >= panel.first; --slot) {
      rest -= y[rows[slot]] * entries[slot];
    }
    block = panel.inverse_diagonal.transpose() * rest;
  }
  x = padded.head(x.size());
}

Index eigenvalues_below(const Eigen::SparseMatrix<double>& A, double bound) {
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factor;
  factor.setShift(-bound).compute(A);
  if (factor.info() != Eigen::Success) throw std::runtime_error("a sparse system has a zero pivot");
  return (factor.vectorD().array() < 0).count();
}

}  // namespace morphvq
