#include "morphvq/stats/permutations.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/base/random.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

/// Each item moves among the places of its pool.
Indices shuffled_in_pools(const std::vector<Indices>& pools, Indices order, Random& random) {
  for (const Indices& pool : pools) {
    for (int i = static_cast<int>(pool.size()) - 1; i > 0; --i) {
      std::swap(order[pool[i]], order[pool[random.below(i + 1)]]);
    }
  }
  return order;
}

Indices by_rising_value(const std::vector<double>& values) {
  Indices order = first_indices(std::ssize(values));
  std::sort(order.begin(), order.end(), [&](int a, int b) { return values[a] < values[b]; });
  return order;
}

}  // namespace

LabelPermutations::LabelPermutations(const Indices& labels, const Indices& individual,
                                     std::uint64_t seed, const Indices& strata)
    : cell_(crossed(individual, labels)), seed_(seed) {
  Indices first_rows;
  for (const Indices& rows : members_of(cell_)) first_rows.push_back(rows.front());
  cell_labels_ = pick(labels, first_rows);
  pools_.resize(std::max(label_count(strata), 1));
  for (const Indices& cells : members_of(labels_of(pick(individual, first_rows)))) {
    if (cells.size() > 1) {
      pools_.push_back(cells);
    } else {
      pools_[strata.empty() ? 0 : strata[first_rows[cells.front()]]].push_back(cells.front());
    }
  }
}

Indices LabelPermutations::operator()(int number) const {
  if (number == 0) return pick(cell_labels_, cell_);
  Random random(seed_, "label permutation", number);
  return pick(shuffled_in_pools(pools_, cell_labels_, random), cell_);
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
  Indices within = shuffled_in_pools(members_, first_indices(rows_), random);
  if (pools_.empty()) return within;
  const Indices source = shuffled_in_pools(pools_, first_indices(std::ssize(members_)), random);
  Indices order(rows_);
  for (std::size_t block = 0; block < members_.size(); ++block) {
    for (std::size_t i = 0; i < members_[block].size(); ++i) {
      order[members_[block][i]] = within[members_[source[block]][i]];
    }
  }
  return order;
}

double permuted_product(const MatrixD& A, const MatrixD& B, const Indices& order) {
  double sum = 0;
  for (Index i = 1; i < A.rows(); ++i) {
    const double* a = &A(i, 0);
    const double* b = &B(order[i], 0);
#pragma omp simd reduction(+ : sum)
    for (Index j = 0; j < i; ++j) sum += a[j] * b[order[j]];
  }
  return sum;
}

PermutationTest permutation_test(const VectorD& statistics) {
  constexpr double rounding = 1e-9;
  const double observed = statistics[0];
  const Index reached = (statistics.array() >= observed - rounding * std::abs(observed)).count();
  return {.observed = observed,
          .p = static_cast<double>(reached) / static_cast<double>(statistics.size()),
          .null_mean = statistics.size() > 1 ? statistics.tail(statistics.size() - 1).mean() : 0};
}

std::vector<double> holm_p_values(const std::vector<double>& p) {
  std::vector<double> corrected(p.size());
  auto remaining = static_cast<double>(p.size());
  double largest = 0;
  for (const int test : by_rising_value(p)) {
    largest = std::clamp(p[test] * remaining--, largest, 1.0);
    corrected[test] = largest;
  }
  return corrected;
}

std::vector<double> false_discovery_p_values(const std::vector<double>& p) {
  std::vector<double> corrected(p.size());
  const Indices rising = by_rising_value(p);
  double smallest = 1;
  for (std::size_t rank = p.size(); rank > 0; --rank) {
    const int test = rising[rank - 1];
    smallest =
        std::min(smallest, p[test] * static_cast<double>(p.size()) / static_cast<double>(rank));
    corrected[test] = smallest;
  }
  return corrected;
}

}  // namespace morphvq
