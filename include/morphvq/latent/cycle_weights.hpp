#pragma once
#include <array>
#include <vector>

#include "morphvq/latent/map_network.hpp"

// Iterative consistent self-improving maps (ICSM; Nguyen et al. 2011): blame for inconsistent
// 3-cycles is laid on as few maps as possible, and those count for less.
namespace morphvq {

struct Cycle {
  std::array<int, 3> maps;
  double cost = 0;
};

/// Minimises Σ x_e / (summed cost of e's cycles) over x ≥ 0, with each cycle's Σ x_e at least its
/// cost. Each rank brings its own cycles. Only those found violated are shared, once every 50
/// steps, and every rank solves the programme over those. Collective.
[[nodiscard]] VectorD blame_maps(const Communicator& comm, int map_count,
                                 const std::vector<Cycle>& cycles);

/// w = exp(−(x / median x)² / 2) for this rank's pairs, where a cycle costs the largest ‖C C C − I‖
/// of its three rotations. Every rank receives every map. Collective.
[[nodiscard]] std::vector<PairWeights> cycle_weights(const Communicator& comm, int shape_count,
                                                     const MapNetwork& network);

}  // namespace morphvq
