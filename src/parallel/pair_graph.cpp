#include "morphvq/parallel/pair_graph.hpp"

#include <algorithm>
#include <numeric>

#include "disjoint_sets.hpp"

namespace morphvq {
namespace {

Indices shortest_first(const std::vector<double>& lengths) {
  Indices order(lengths.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return lengths[a] < lengths[b]; });
  return order;
}

}  // namespace

Pairs tidied(Pairs pairs) {
  for (Pair& pair : pairs) {
    if (pair.first > pair.second) std::swap(pair.first, pair.second);
  }
  std::sort(pairs.begin(), pairs.end());
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}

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

Indices spanning_tree(int shape_count, const Pairs& pairs, const std::vector<double>& lengths) {
  DisjointSets joined(shape_count);
  Indices tree;
  for (const int place : shortest_first(lengths)) {
    if (joined.join(pairs[place].first, pairs[place].second)) tree.push_back(place);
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
