#pragma once
#include "morphvq/base/matrix.hpp"
#include "morphvq/parallel/pair_partition.hpp"

namespace morphvq {

/// Adding p_i − p_j to the blame of every map i → j changes no cycle's sum, and the objective so
/// little that an iteration all but stalls in these directions. This returns the shifted x ≥ 0 of
/// least Σ price_e x_e, exactly: p is the dual of a minimum cost flow. Map 2e runs from pair e's
/// first shape to its second, and 2e + 1 back. Maps without a price lie on no cycle, and stay.
[[nodiscard]] VectorD cheapest_shift(int shape_count, const Pairs& pairs, const VectorD& prices,
                                     VectorD blame);

}  // namespace morphvq
