#pragma once
#include <cstdint>
#include <optional>

#include "morphvq/stats/permutations.hpp"

// Rows are specimens in a Euclidean space of shapes, and labels have no gaps.
namespace morphvq {

/// Pearson's r between the distances of all pairs of rows in two spaces, tested by permuting whole
/// individuals (Mantel 1967). Empty if either has all its distances equal.
[[nodiscard]] std::optional<PermutationTest> mantel_test(const MatrixD& first,
                                                         const MatrixD& second,
                                                         const Indices& individual,
                                                         int permutations, std::uint64_t seed);

struct Disparity {
  VectorD variances;  ///< Of each group about its own mean, with n − 1, summed over the columns.
  VectorD shares;     ///< Each group's part of the sum of squares about the mean of all rows.
};
[[nodiscard]] Disparity disparity(const MatrixD& rows, const Indices& labels);

struct DispersionTest {
  std::optional<double> f;  ///< Empty if distances do not vary within groups, as in groups of two.
  double p = 1;
};

/// Whether groups differ in their rows' distances from the group's mean, each times √(n / (n − 1))
/// (Anderson 2006). Every shuffle finds the means anew, which keeps the test exact in small groups.
[[nodiscard]] DispersionTest dispersion_test(MatrixD rows, const Indices& labels,
                                             const Indices& individual, int permutations,
                                             std::uint64_t seed);

struct Repeatability {
  double among = 0;   ///< The mean square among objects.
  double within = 0;  ///< The mean square among the repeats of an object.
  double value = 0;   ///< The intraclass correlation: the objects' share of the variance.
};

/// Of two objects or more, at least one of which is repeated.
[[nodiscard]] Repeatability repeatability(const MatrixD& rows, const Indices& object);

}  // namespace morphvq
