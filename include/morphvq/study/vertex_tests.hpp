#pragma once
#include <functional>

#include "morphvq/parallel/communicator.hpp"
#include "morphvq/stats/permutations.hpp"

// Permutation tests at every vertex of a surface, corrected for the family of vertices by the
// maximum statistic (Nichols and Holmes 2002). All are collective, and every rank gets the result.
namespace morphvq {

struct VertexTest {
  Vector values;    ///< The effect at each vertex.
  Vector p_values;  ///< Corrected.
};

/// From a batch of labellings to their statistics: (labellings, vertices). Thread-safe.
using VertexStatistics = std::function<Matrix(const std::vector<Indices>&)>;

/// For each vertex, the share of the observed and the shuffled labellings whose largest statistic
/// reaches the one observed there.
[[nodiscard]] Vector max_statistic_p_values(const Communicator& comm,
                                            const LabelPermutations& labels, int permutations,
                                            const VertexStatistics& statistics);

/// (labellings, rows): 1 for the rows labelled 0, so that a product sums the first group.
[[nodiscard]] Matrix first_group_indicators(const std::vector<Indices>& labellings);

/// `measures` is (specimens, vertices). The effect is the share of the variance that lies between
/// the groups, which orders labellings as the F of an analysis of variance does.
[[nodiscard]] VertexTest test_group_means(const Communicator& comm, Matrix measures,
                                          const LabelPermutations& labels, int permutations);

/// The same test for two groups, which is the two-sided t-test. The effect is the mean of those
/// labelled 0 less the mean of those labelled 1.
[[nodiscard]] VertexTest test_two_means(const Communicator& comm, Matrix measures,
                                        const LabelPermutations& labels, int permutations);

/// Less each column's projection on `covariates`: (specimens, any), orthonormal and of mean zero.
[[nodiscard]] Matrix without_covariates(Matrix measures, const Matrix& covariates);

/// The analysis of covariance, fitted anew to each labelling. Its statistic is the groups' share of
/// the variance that the covariates leave, which is also the effect. For two groups the effect is
/// instead their difference at equal covariates.
[[nodiscard]] VertexTest test_adjusted_means(const Communicator& comm, const Matrix& measures,
                                             const Matrix& covariates,
                                             const LabelPermutations& labels, int permutations);

}  // namespace morphvq
