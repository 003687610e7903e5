#pragma once
#include <cstdint>
#include <vector>

#include "morphvq/align/rigid_fit.hpp"
#include "morphvq/parallel/pair_partition.hpp"

namespace morphvq {

enum class Side : std::uint8_t { unknown, left, right };

/// A shape is clearly of one hand if the other fits worse by this share.
inline constexpr double clear_hand_margin = 0.03;

struct Hands {
  std::vector<bool> mirrored;
  std::vector<bool> contradicts_side;  ///< The shape is clearly not of its stated side.

  [[nodiscard]] bool differ(const Pair& pair) const {
    return mirrored[pair.first] != mirrored[pair.second];
  }
};

/// Which specimens of handed shapes to mirror, from the fits of a connected graph: the minority.
/// A stated side decides where a specimen fits about as well either way.
[[nodiscard]] Hands hands_from_shapes(const Pairs& pairs, const std::vector<PairFit>& fits,
                                      const std::vector<Side>& sides, int root);

/// For shapes without a handedness of their own: only the minority of the stated sides.
[[nodiscard]] Hands hands_from_sides(const std::vector<Side>& sides);

}  // namespace morphvq
