#pragma once
#include <span>
#include <vector>

#include "morphvq/base/matrix.hpp"
#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

/// Two shapes of the collection. Maps between them are named _12 and _21 after these places.
struct Pair {
  int first = 0;
  int second = 0;

  bool operator==(const Pair&) const = default;
  [[nodiscard]] bool operator<(const Pair& other) const {
    return first != other.first ? first < other.first : second < other.second;
  }
};
using Pairs = std::vector<Pair>;

/// The pairs of one rank out of `ranks`: a tile of the pair matrix. Counts differ by at most one,
/// and for all pairs of n shapes a tile touches a small multiple of n / √ranks shapes.
[[nodiscard]] Pairs pairs_of_rank(Pairs pairs, int rank, int ranks);

[[nodiscard]] inline Pairs my_pairs(const Communicator& comm, Pairs pairs) {
  return pairs_of_rank(std::move(pairs), comm.rank(), comm.size());
}

/// The shapes that the pairs touch, each once, in rising order.
[[nodiscard]] Indices shapes_in(std::span<const Pair> pairs);

}  // namespace morphvq
