#pragma once
#include "morphvq/base/matrix.hpp"
#include "morphvq/base/random.hpp"

namespace morphvq {

/// The (count, columns) centres with the least sum of squares among ten runs of Lloyd's algorithm,
/// each from the seeding of Arthur and Vassilvitskii 2007. Of over 1,000 rows, the runs see
/// a sample of 1,000, and the best then settles on all.
[[nodiscard]] MatrixD kmeans_centres(const MatrixD& rows, int count, Random random);

[[nodiscard]] Indices nearest_centres(const MatrixD& rows, const MatrixD& centres);

}  // namespace morphvq
