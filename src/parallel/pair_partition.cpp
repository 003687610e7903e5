#include "morphvq/parallel/pair_partition.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace morphvq {

Pairs pairs_of_rank(Pairs pairs, int rank, int ranks) {
  const auto boundary = [&](int before) {
    return pairs.begin() + std::ssize(pairs) * before / ranks;
  };
  // About √ranks bands of rows, each holding the pairs of whole ranks, then cut by columns.
  const auto band_ranks = static_cast<int>(std::lround(std::sqrt(ranks)));
  const int band_start = rank / band_ranks * band_ranks;
  std::sort(pairs.begin(), pairs.end());
  std::sort(boundary(band_start), boundary(std::min(band_start + band_ranks, ranks)),
            [](const Pair& a, const Pair& b) {
              return std::tie(a.second, a.first) < std::tie(b.second, b.first);
            });
  return {boundary(rank), boundary(rank + 1)};
}

Indices shapes_in(std::span<const Pair> pairs) {
  Indices shapes;
  for (const Pair& pair : pairs) shapes.insert(shapes.end(), {pair.first, pair.second});
  std::sort(shapes.begin(), shapes.end());
  shapes.erase(std::unique(shapes.begin(), shapes.end()), shapes.end());
  return shapes;
}

}  // namespace morphvq
