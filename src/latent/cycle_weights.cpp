#include "morphvq/latent/cycle_weights.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "morphvq/base/dense.hpp"
#include "morphvq/base/median.hpp"
#include "morphvq/latent/blame_shift.hpp"
#include "morphvq/parallel/pair_results.hpp"

namespace morphvq {
namespace {

/// All maps of the collection. Map 2e is pair e's fmap_12, and 2e + 1 its fmap_21.
struct WholeNetwork {
  Pairs pairs;
  std::vector<PairMaps> maps;

  [[nodiscard]] int index(int from, int to) const {
    return from < to ? 2 * place_of(pairs, {from, to}) : 2 * place_of(pairs, {to, from}) + 1;
  }
  [[nodiscard]] const Matrix& map(int index) const {
    return index % 2 == 0 ? maps[index / 2].fmap_12 : maps[index / 2].fmap_21;
  }
};

Cycle measured_cycle(const WholeNetwork& network, int i, int j, int k) {
  Cycle cycle{{network.index(i, j), network.index(j, k), network.index(k, i)}};
  const Matrix& A = network.map(cycle.maps[0]);
  const Matrix& B = network.map(cycle.maps[1]);
  const Matrix& C = network.map(cycle.maps[2]);
  const auto off_identity = [](Matrix round_trip) {
    round_trip.diagonal().array() -= 1;
    return round_trip.norm();
  };
  const Matrix BA = product(B, A);
  cycle.cost = std::max({off_identity(product(C, BA)), off_identity(product(BA, C)),
                         off_identity(product(A, product(C, B)))});
  return cycle;
}

/// Both ways round each triangle, which belongs to the pair of its two lowest shapes.
std::vector<Cycle> cycles_of_rank(const Communicator& comm, int shape_count,
                                  const WholeNetwork& network) {
  std::vector<Indices> higher(shape_count);
  for (const Pair& pair : network.pairs) higher[pair.first].push_back(pair.second);
  std::vector<std::vector<Cycle>> by_pair(network.pairs.size());
  parallel_for(by_pair.size(), [&](int e) {
    if (e % comm.size() != comm.rank()) return;
    const auto [i, j] = network.pairs[e];
    Indices common;
    std::set_intersection(higher[i].begin(), higher[i].end(), higher[j].begin(), higher[j].end(),
                          std::back_inserter(common));
    for (const int k : common) {
      by_pair[e].push_back(measured_cycle(network, i, j, k));
      by_pair[e].push_back(measured_cycle(network, i, k, j));
    }
  });
  std::vector<Cycle> cycles;
  for (const auto& some : by_pair) cycles.insert(cycles.end(), some.begin(), some.end());
  return cycles;
}

/// For each map, the sum of value(c) over its cycles c on all ranks.
VectorD sum_over_cycles(const Communicator& comm, int map_count, const std::vector<Cycle>& cycles,
                        auto value) {
  VectorD sums = VectorD::Zero(map_count);
  for (std::size_t c = 0; c < cycles.size(); ++c) {
    const double term = value(c);
    for (const int map : cycles[c].maps) sums[map] += term;
  }
  comm.sum(std::span(sums.data(), map_count));
  return sums;
}

struct BlameObjective {
  VectorD counts;  ///< Of each map's cycles.
  VectorD prices;  ///< Zero for a map on no cycle, and for all if no cycle costs anything.
  double mean_cost = 0;
};

/// The prices are scaled so that the dual variables are of the size of the primal ones, on which
/// the speed of the iteration depends.
BlameObjective blame_objective(const Communicator& comm, int map_count,
                               const std::vector<Cycle>& cycles) {
  const VectorD counts = sum_over_cycles(comm, map_count, cycles, [](std::size_t) { return 1.0; });
  const VectorD costs =
      sum_over_cycles(comm, map_count, cycles, [&](std::size_t c) { return cycles[c].cost; });
  if (costs.sum() <= 0) return {counts, VectorD::Zero(map_count)};
  const double mean_cost = costs.sum() / counts.sum();
  const VectorD on_cycle = counts.cwiseMin(1);
  const VectorD prices = on_cycle.cwiseQuotient(costs.cwiseMax(1e-3 * mean_cost));
  return {counts, prices * (mean_cost * on_cycle.sum() / prices.sum()), mean_cost};
}

}  // namespace

VectorD blame_maps(const Communicator& comm, int map_count, const std::vector<Cycle>& cycles) {
  const auto [counts, prices, mean_cost] = blame_objective(comm, map_count, cycles);
  VectorD blame = VectorD::Zero(map_count);
  if (mean_cost == 0) return blame;

  // Chambolle and Pock's primal-dual iteration with diagonal steps (2011).
  const VectorD divisors = counts.cwiseMax(1);
  constexpr int max_iterations = 5000;
  constexpr double settled = 1e-5;
  std::vector<double> duals(cycles.size(), 0);
  VectorD ahead = blame;
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    double shortfall = 0;
    const VectorD demand = sum_over_cycles(comm, map_count, cycles, [&](std::size_t c) {
      const auto [a, b, d] = cycles[c].maps;
      const double missing = cycles[c].cost - ahead[a] - ahead[b] - ahead[d];
      const double dual = std::max(0.0, duals[c] + missing / 3);
      shortfall = std::max(shortfall, std::abs(dual - duals[c]));
      return duals[c] = dual;
    });
    const VectorD next = (blame + (demand - prices).cwiseQuotient(divisors)).cwiseMax(0);
    const double change = comm.max(std::max(shortfall, (next - blame).cwiseAbs().maxCoeff()));
    ahead = 2 * next - blame;
    blame = next;
    if (change < settled * mean_cost) break;
  }
  return blame;
}

std::vector<PairWeights> cycle_weights(const Communicator& comm, int shape_count,
                                       const MapNetwork& network) {
  WholeNetwork whole;
  for (const Pairs& some : comm.gather_all(network.pairs)) {
    whole.pairs.insert(whole.pairs.end(), some.begin(), some.end());
  }
  std::sort(whole.pairs.begin(), whole.pairs.end());
  whole.maps = gather_by_pair(comm, whole.pairs, network.pairs, network.maps);
  const int map_count = 2 * static_cast<int>(whole.pairs.size());
  const std::vector<Cycle> cycles = cycles_of_rank(comm, shape_count, whole);
  const VectorD prices = blame_objective(comm, map_count, cycles).prices;
  const VectorD blame =
      cheapest_shift(shape_count, whole.pairs, prices, blame_maps(comm, map_count, cycles));

  // Where most maps are blameless the median is zero, and the mean serves.
  const double middle = median({blame.begin(), blame.end()});
  const double typical = middle > 1e-2 * blame.mean() ? middle : std::max(blame.mean(), 1e-12);
  const auto weight = [&](int from, int to) {
    constexpr double least_weight = 1e-4;  // Keeps the graph connected.
    const double ratio = blame[whole.index(from, to)] / typical;
    return std::max(std::exp(-ratio * ratio / 2), least_weight);
  };
  std::vector<PairWeights> weights;
  for (const auto [first, second] : network.pairs) {
    weights.push_back({weight(first, second), weight(second, first)});
  }
  return weights;
}

}  // namespace morphvq
