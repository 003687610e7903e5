#pragma once
#include <vector>

#include "morphvq/maps/functional_maps.hpp"

namespace morphvq {

/// How much each direction of a pair counts.
struct PairWeights {
  double weight_12 = 1;
  double weight_21 = 1;
};

/// One rank's part of a connected graph of functional maps, all of one size.
struct MapNetwork {
  Pairs pairs;
  std::vector<PairMaps> maps;
  std::vector<PairWeights> weights;
};

}  // namespace morphvq
