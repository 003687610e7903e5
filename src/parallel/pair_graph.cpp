#include "morphvq/parallel/pair_graph.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace morphvq {
namespace {

Pairs tidied(Pairs pairs) {
  for (Pair& pair : pairs) {
    if (pair.first > pair.second) std::swap(pair.first, pair.second);
  }
  std::sort(pairs.begin(), pairs.end());
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}

Indices shortest_first(const std::vector<double>& lengths) {
  Indices order(lengths.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return lengths[a] < lengths[b]; });
  return order;
}

}  // namespace

Pairs all_pairs(int shape_count) {
  Pairs pairs;
  for (int i = 0; i < shape_count; ++i) {
    for (int j = i + 1; j < shape_count; ++j) pairs.push_back({i, j});
  }
  return pairs;
}

Pairs random_pairs(int shape_count, int partners, Random& random) {
  Pairs pairs;
  for (int i = 0; i < shape_count; ++i) {
    for (const int step : random.distinct(std::min(partners, shape_count - 1), shape_count - 1)) {
      pairs.push_back({i, (i + 1 + step) % shape_count});
    }
  }
  return tidied(std::move(pairs));
}

Pairs sparse_pairs(const Matrix& signatures, int neighbours, int random_partners, Random& random) {
  const auto n = static_cast<int>(signatures.rows());
  constexpr float never = std::numeric_limits<float>::infinity();
  Pairs pairs = random_pairs(n, random_partners, random);
  // Prim's algorithm meets each shape's row of distances once, and its neighbours come from that.
  Vector to_tree = Vector::Constant(n, never);
  Indices link(n, 0);
  std::vector<bool> in_tree(n, false);
  for (int joined = 0, shape = 0; joined < n; ++joined) {
    if (joined > 0) pairs.push_back({link[shape], shape});
    in_tree[shape] = true;
    to_tree[shape] = never;
    Vector distances = (signatures.rowwise() - signatures.row(shape)).rowwise().squaredNorm();
    for (int other = 0; other < n; ++other) {
      if (!in_tree[other] && distances[other] < to_tree[other]) {
        to_tree[other] = distances[other];
        link[other] = shape;
      }
    }
    for (int found = 0, nearest = shape; found < std::min(neighbours, n - 1); ++found) {
      distances[nearest] = never;
      distances.minCoeff(&nearest);
      pairs.push_back({shape, nearest});
    }
    to_tree.minCoeff(&shape);
  }
  return tidied(std::move(pairs));
}

Indices spanning_tree(int shape_count, const Pairs& pairs, const std::vector<double>& lengths) {
  Indices leader(shape_count);
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&](int shape) {
    while (leader[shape] != shape) {
      leader[shape] = leader[leader[shape]];
      shape = leader[shape];
    }
    return shape;
  };
  Indices tree;
  for (const int place : shortest_first(lengths)) {
    const int a = find(pairs[place].first);
    const int b = find(pairs[place].second);
    if (a == b) continue;
    leader[a] = b;
    tree.push_back(place);
  }
  return tree;
}

Indices shortest_pairs(int shape_count, const Pairs& pairs, const std::vector<double>& lengths,
                       int neighbours) {
  Indices kept = spanning_tree(shape_count, pairs, lengths);
  Indices seen(shape_count, 0);
  for (const int place : shortest_first(lengths)) {
    const int better_pairs = std::min(seen[pairs[place].first]++, seen[pairs[place].second]++);
    if (better_pairs < neighbours) kept.push_back(place);
  }
  std::sort(kept.begin(), kept.end());
  kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
  return kept;
}

}  // namespace morphvq
