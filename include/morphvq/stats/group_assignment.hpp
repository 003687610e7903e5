#pragma once
#include <cstdint>
#include <vector>

#include "morphvq/stats/classifiers.hpp"

// Which group a new row belongs to, and whether it looks like one of that group at all. Members
// are independent rows, and their labels have no gaps and two rows or more each.
namespace morphvq {

/// Linear discriminant analysis of the leading components, with equal priors.
///
/// A new row lies nearer to the centre of those components than the rows that made them, and the
/// discriminant is too sure of itself. So with N members and K groups its probabilities q become
/// (1 − ε) qᵝ / Σ qᵝ + ε / K, where ε = 1 / (N + 2) and β ≤ 1 is likeliest for held-out members.
class GroupProbabilities {
 public:
  GroupProbabilities(const MatrixD& members, const Indices& labels, std::uint64_t seed);

  /// (rows, groups)
  [[nodiscard]] MatrixD operator()(const MatrixD& rows) const;
  /// The share of the held-out members that got their own group.
  [[nodiscard]] double accuracy() const { return accuracy_; }

 private:
  Classifier discriminant_;
  double doubt_;
  double power_ = 1;
  double accuracy_ = 0;
};

/// The share of all members that lie at least as far from the rest of their own group as a new row
/// does from a given group, the row counting as one of them. It is uniform for rows that are drawn
/// like the members (a conformal p-value).
///
/// Distances are Euclidean in all variables, so nothing shrinks, and are in units of the group's
/// spread, which leans on that of all groups. A row's remainder is the length of what its columns
/// leave out, taken as a direction of its own.
class GroupTypicality {
 public:
  GroupTypicality(const MatrixD& members, const VectorD& remainders, const Indices& labels);

  [[nodiscard]] double operator()(const VectorD& row, double remainder, int group) const;
  /// Of a row that lies beyond every member.
  [[nodiscard]] double least() const { return 1 / static_cast<double>(held_out_.size() + 1); }

 private:
  /// The variance within a group, after a member with this square has left it.
  [[nodiscard]] double spread(int group, double square, int leaving) const;

  MatrixD means_;
  VectorD mean_remainders_;  ///< Squared lengths.
  VectorD sizes_;
  VectorD squares_;               ///< Each group's sum about its mean.
  std::vector<double> held_out_;  ///< The members' squared distances over their spreads, rising.
};

}  // namespace morphvq
