#pragma once
#include <cstdint>
#include <vector>

#include "morphvq/base/matrix.hpp"

// Shuffles that follow from the seed and their number alone, so that any rank or thread may make
// any of them. Number 0 is the arrangement that was observed.
namespace morphvq {

/// The labels as they might have been if they meant nothing. Individuals with one label exchange
/// it whole, and an individual with several (a left and a right) exchanges them within itself.
/// Where individuals differ in their number of rows, the groups' numbers of rows therefore vary
/// from shuffle to shuffle, but no group is ever empty.
class LabelPermutations {
 public:
  /// One entry for each row; `individual` is any number that is equal for the rows of one animal.
  /// With `strata`, each of which holds whole individuals, labels also stay in their stratum.
  LabelPermutations(const Indices& labels, const Indices& individual, std::uint64_t seed,
                    const Indices& strata = {});

  [[nodiscard]] Indices operator()(int number) const;

 private:
  Indices cell_;  ///< Of each row: the rows of one individual and label.
  Indices cell_labels_;
  std::vector<Indices> pools_;  ///< Cells that exchange labels.
  std::uint64_t seed_;
};

/// Orders of the rows, in which place i holds row order[i], that respect blocks of rows.
class RowPermutations {
 public:
  enum class Blocks {
    stay,      ///< Rows move within their block.
    exchange,  ///< Blocks of equal size also change places.
  };
  RowPermutations(const Indices& block, Blocks blocks, std::uint64_t seed);

  [[nodiscard]] Indices operator()(int number) const;

 private:
  std::vector<Indices> members_;
  std::vector<Indices> pools_;  ///< Blocks that change places.
  int rows_;
  std::uint64_t seed_;
};

/// Σ A(i, j) B(order[i], order[j]) over j < i.
[[nodiscard]] double permuted_product(const MatrixD& A, const MatrixD& B, const Indices& order);

/// A statistic beside its distribution under permutation.
struct PermutationTest {
  double observed = 0;
  double p = 1;          ///< The share of all arrangements that are at least as large.
  double null_mean = 0;  ///< Over the shuffled ones, if there are any.
};

/// `statistics[0]` is the observed one. Values that differ only by rounding count as ties.
[[nodiscard]] PermutationTest permutation_test(const VectorD& statistics);

/// A family's p-values, corrected for the chance of any false finding (Holm 1979).
[[nodiscard]] std::vector<double> holm_p_values(const std::vector<double>& p);
/// The same for the expected share of false findings (Benjamini and Hochberg 1995).
[[nodiscard]] std::vector<double> false_discovery_p_values(const std::vector<double>& p);

}  // namespace morphvq
