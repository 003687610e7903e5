#include "morphvq/stats/variation.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/base/dense.hpp"
#include "morphvq/stats/group_products.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

constexpr double negligible_share = 1e-12;

/// All distances, centred and scaled to a unit sum of squares over the pairs; zero on the diagonal.
std::optional<MatrixD> standardised_distances(const MatrixD& rows) {
  MatrixD D = row_gram(about_mean(rows));
  const VectorD squares = D.diagonal();
  const Index n = D.rows();
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n; ++j) {
      D(i, j) = std::sqrt(std::max(squares[i] + squares[j] - 2 * D(i, j), 0.0));
    }
  }
  const double before = D.squaredNorm();
  D.array() -= D.sum() / static_cast<double>(n * (n - 1));
  D.diagonal().setZero();
  if (D.squaredNorm() <= negligible_share * before) return std::nullopt;
  D /= D.norm() / std::sqrt(2.0);
  return D;
}

/// The groups' share of the variance of the rows' distances from their group's mean.
class DispersionShare {
 public:
  DispersionShare(VectorD squares, int groups) : squares_(std::move(squares)), groups_(groups) {}

  double operator()(const Indices& labels, std::span<const double> with_mean) {
    std::fill(groups_.begin(), groups_.end(), Group());
    for (std::size_t i = 0; i < labels.size(); ++i) {
      groups_[labels[i]].count += 1;
      groups_[labels[i]].mean_square += with_mean[i];
    }
    for (Group& group : groups_) {
      group.mean_square /= group.count;
      group.correction = group.count / std::max(group.count - 1, 1.0);
    }
    double squares = 0;
    for (Index i = 0; i < squares_.size(); ++i) {
      Group& group = groups_[labels[i]];
      const double square =
          std::max(squares_[i] - 2 * with_mean[i] + group.mean_square, 0.0) * group.correction;
      group.distances += std::sqrt(square);
      squares += square;
    }
    double sum = 0;
    double group_squares = 0;
    for (const Group& group : groups_) {
      sum += group.distances;
      group_squares += group.distances * group.distances / group.count;
    }
    const double common = sum * sum / static_cast<double>(squares_.size());
    if (squares - common <= negligible_share * squares) return 0;
    return std::max(group_squares - common, 0.0) / (squares - common);
  }

 private:
  struct Group {
    double count = 0;
    double mean_square = 0;  ///< The mean's product with itself.
    double correction = 1;
    double distances = 0;
  };

  VectorD squares_;
  std::vector<Group> groups_;
};

}  // namespace

std::optional<PermutationTest> mantel_test(const MatrixD& first, const MatrixD& second,
                                           const Indices& individual, int permutations,
                                           std::uint64_t seed) {
  const std::optional<MatrixD> A = standardised_distances(first);
  const std::optional<MatrixD> B = standardised_distances(second);
  if (!A || !B) return std::nullopt;
  const RowPermutations shuffles(individual, RowPermutations::Blocks::exchange, seed);
  VectorD r(permutations + 1);
  for (int k = 0; k <= permutations; ++k) r[k] = permuted_product(*A, *B, shuffles(k));
  return permutation_test(r);
}

Disparity disparity(const MatrixD& rows, const Indices& labels) {
  const VectorD from_own = centred_by(labels, rows).rowwise().squaredNorm();
  const VectorD from_all = about_mean(rows).rowwise().squaredNorm();
  const std::vector<Indices> members = members_of(labels);
  Disparity result{VectorD::Zero(std::ssize(members)), VectorD::Zero(std::ssize(members))};
  for (Index row = 0; row < rows.rows(); ++row) {
    const int group = labels[row];
    result.variances[group] += from_own[row] / static_cast<double>(members[group].size() - 1);
    result.shares[group] += from_all[row];
  }
  if (from_all.sum() > 0) result.shares /= from_all.sum();
  return result;
}

DispersionTest dispersion_test(MatrixD rows, const Indices& labels, const Indices& individual,
                               int permutations, std::uint64_t seed) {
  const int groups = label_count(labels);
  const GroupProducts products(std::move(rows));
  const VectorD shares = products.permuted({labels, individual, seed}, permutations,
                                           DispersionShare(products.squares(), groups));
  DispersionTest test{std::nullopt, permutation_test(shares).p};
  constexpr double all_but_rounding = 1 - 1e-9;
  if (shares[0] < all_but_rounding) {
    test.f = shares[0] / (1 - shares[0]) * static_cast<double>(std::ssize(labels) - groups) /
             (groups - 1);
  }
  return test;
}

Repeatability repeatability(const MatrixD& rows, const Indices& object) {
  const auto n = static_cast<double>(rows.rows());
  const double objects = label_count(object);
  const double within_ss = centred_by(object, rows).squaredNorm();
  Repeatability result{(about_mean(rows).squaredNorm() - within_ss) / (objects - 1),
                       within_ss / (n - objects)};
  double squared_counts = 0;
  for (const Indices& repeats : members_of(object)) squared_counts += std::pow(repeats.size(), 2);
  // The number of repeats that an even design would need for the same expected mean square.
  const double repeats = (n - squared_counts / n) / (objects - 1);
  const double variance = (result.among - result.within) / repeats;
  if (variance + result.within > 0) result.value = variance / (variance + result.within);
  return result;
}

}  // namespace morphvq
