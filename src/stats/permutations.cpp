#include "morphvq/stats/permutations.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "morphvq/base/random.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

Indices shuffled(Indices values, Random& random) {
  for (int i = static_cast<int>(values.size()) - 1; i > 0; --i) {
    std::swap(values[i], values[random.below(i + 1)]);
  }
  return values;
}

/// A permutation of `count` items, each of which stays in its pool.
Indices shuffled_in_pools(const std::vector<Indices>& pools, Index count, Random& random) {
  Indices order = first_indices(count);
  for (const Indices& pool : pools) {
    const Indices drawn = shuffled(pool, random);
    for (std::size_t i = 0; i < pool.size(); ++i) order[pool[i]] = drawn[i];
  }
  return order;
}

double share_reaching(const VectorD& statistics, double observed) {
  constexpr double rounding = 1e-9;
  const Index count = (statistics.array() >= observed - rounding * std::abs(observed)).count();
  return static_cast<double>(count) / static_cast<double>(statistics.size());
}

}  // namespace

LabelPermutations::LabelPermutations(const Indices& labels, const Indices& individual,
                                     std::uint64_t seed)
    : cell_(crossed(individual, labels)), seed_(seed) {
  Indices cell_individuals;
  for (const Indices& rows : members_of(cell_)) {
    cell_labels_.push_back(labels[rows.front()]);
    cell_individuals.push_back(individual[rows.front()]);
  }
  Indices whole_individuals;
  for (const Indices& cells : members_of(labels_of(cell_individuals))) {
    if (cells.size() == 1) {
      whole_individuals.push_back(cells.front());
    } else {
      pools_.push_back(cells);
    }
  }
  pools_.push_back(whole_individuals);
}

Indices LabelPermutations::operator()(int number) const {
  if (number == 0) return pick(cell_labels_, cell_);
  Random random(seed_, "label permutation", number);
  return pick(pick(cell_labels_, shuffled_in_pools(pools_, std::ssize(cell_labels_), random)),
              cell_);
}

RowPermutations::RowPermutations(const Indices& block, Blocks blocks, std::uint64_t seed)
    : members_(members_of(labels_of(block))), rows_(static_cast<int>(block.size())), seed_(seed) {
  if (blocks == Blocks::stay) return;
  Indices sizes;
  for (const Indices& rows : members_) sizes.push_back(static_cast<int>(rows.size()));
  pools_ = members_of(labels_of(sizes));
}

Indices RowPermutations::operator()(int number) const {
  if (number == 0) return first_indices(rows_);
  Random random(seed_, "row permutation", number);
  const Indices within = shuffled_in_pools(members_, rows_, random);
  const Indices source = shuffled_in_pools(pools_, std::ssize(members_), random);
  Indices order(rows_);
  for (std::size_t block = 0; block < members_.size(); ++block) {
    for (std::size_t i = 0; i < members_[block].size(); ++i) {
      order[members_[block][i]] = within[members_[source[block]][i]];
    }
  }
  return order;
}

PermutationTest permutation_test(const VectorD& statistics) {
  return {.observed = statistics[0],
          .p = share_reaching(statistics, statistics[0]),
          .null_mean = statistics.tail(statistics.size() - 1).mean()};
}

VectorD step_down_p_values(const MatrixD& statistics) {
  Indices rising = first_indices(statistics.cols());
  std::stable_sort(rising.begin(), rising.end(),
                   [&](int a, int b) { return statistics(0, a) < statistics(0, b); });
  VectorD p(statistics.cols());
  VectorD largest = VectorD::Constant(statistics.rows(), std::numeric_limits<double>::lowest());
  for (const int test : rising) {
    for (Index k = 0; k < largest.size(); ++k) {
      largest[k] = std::max(largest[k], statistics(k, test));
    }
    p[test] = share_reaching(largest, statistics(0, test));
  }
  for (Index i = p.size() - 2; i >= 0; --i) p[rising[i]] = std::max(p[rising[i]], p[rising[i + 1]]);
  return p;
}

}  // namespace morphvq
