#pragma once
#include <functional>
#include <span>

#include "morphvq/stats/permutations.hpp"

namespace morphvq {

/// Rows with the same products, in no more than twice as many columns as there are rows.
[[nodiscard]] MatrixD in_few_columns(MatrixD rows);

/// Under shuffled labels, the product xᵢ · m of each centred row with the mean m of its group.
/// Their sum is the sum of squares between the groups, and they give each row's distance from its
/// mean. A shuffle costs one pass over the rows, however many groups there are.
class GroupProducts {
 public:
  /// From a labelling, without gaps, and the product of each row.
  using Statistic = std::function<double(const Indices&, std::span<const double>)>;

  explicit GroupProducts(MatrixD rows);

  /// xᵢ · xᵢ
  [[nodiscard]] const VectorD& squares() const { return squares_; }

  /// The statistic under the observed labels, and then under each shuffle.
  [[nodiscard]] VectorD permuted(const LabelPermutations& shuffles, int permutations,
                                 const Statistic& statistic) const;

 private:
  MatrixD rows_;
  VectorD squares_;
};

}  // namespace morphvq
