#pragma once
#include "morphvq/base/matrix.hpp"
#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

/// Generalised Procrustes analysis. Each row is one configuration, x1 y1 z1 x2 …, and comes back
/// centred, of unit centroid size and rotated onto the mean. Nothing is mirrored.
[[nodiscard]] MatrixD procrustes_coordinates(MatrixD configurations);

/// The same with the mean of the reference rows alone, on which the others have no influence. With
/// several ranks, each gives its own rows and says which of those are the reference's. Collective.
[[nodiscard]] MatrixD procrustes_coordinates(MatrixD configurations, const Indices& reference_rows,
                                             const Communicator& comm = Communicator::self());

}  // namespace morphvq
