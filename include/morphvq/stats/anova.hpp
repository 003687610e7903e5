#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// A column for each level, which holds the covariate on that level's rows and zero elsewhere.
/// Columns that earlier ones explain are dropped.
struct AnovaTerm {
  Indices levels;     ///< Of each row, without gaps.
  VectorD covariate;  ///< Of each row; empty for a factor, as if it were one.
  /// The levels of a term nested in this one, which are then its replicates; or empty.
  Indices replicates;
  bool names_individuals = false;
};

/// Terms that follow an intercept, in the order in which they are fitted.
struct AnovaModel {
  std::vector<AnovaTerm> terms;
  Indices individual;
  Indices cell;  ///< Equal for those rows of an individual that the model cannot tell apart.
};

/// What a term is tested against, and so what is permuted.
enum class ErrorStratum {
  rows,
  replicates,   ///< The means of AnovaTerm::replicates.
  individuals,  ///< The means of individuals.
  cells,        ///< The means of cells.
  cells_within_individuals,
  rows_within_individuals,
};

struct TermTest {
  ErrorStratum stratum = ErrorStratum::rows;
  int error_df = 0;
  double f = 0;
  double z = 0;  ///< The effect size: log F in standard deviations of its permutations.
  double p = 1;
};

struct SumOfSquares {
  int df = 0;
  double ss = 0;
};

/// Sequential sums of squares of all the response's columns together: one for each term, then the
/// residual one.
[[nodiscard]] std::vector<SumOfSquares> sums_of_squares(const AnovaModel& model,
                                                        const MatrixD& response);

/// Tests a term by permuting the residuals of the terms before it (Freedman and Lane 1983; Collyer,
/// Sekora and Adams 2015). Where rows are not independent, the test is made on the unweighted means
/// of the units that are, or within individuals for a term that varies mostly there. In a balanced
/// design, F is then the usual ratio of mean squares. Empty if the term or its error has no
/// degrees of freedom, or nothing is left to explain. A model of one factor costs the same for any
/// number of levels.
[[nodiscard]] std::optional<TermTest> test_term(const AnovaModel& model, int term,
                                                const MatrixD& response, int permutations,
                                                std::uint64_t seed);

}  // namespace morphvq
