#include "morphvq/latent/cycle_weights.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <set>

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
  for (const Cycle& cycle : cycles) {
    for (const int map : cycle.maps) sums[map] += value(cycle);
  }
  comm.sum(std::span(sums.data(), map_count));
  return sums;
}

struct BlameObjective {
  VectorD prices;  ///< Zero for a map on no cycle, and for all if no cycle costs anything.
  VectorD guess;   ///< A map's mean cycle, less the blame of two ordinary maps.
  double mean_cost = 0;
};

/// The prices are scaled to the size of the costs, which the solver's steps rely on.
BlameObjective blame_objective(const Communicator& comm, int map_count,
                               const std::vector<Cycle>& cycles) {
  const VectorD counts = sum_over_cycles(comm, map_count, cycles, [](const Cycle&) { return 1.0; });
  const VectorD costs = sum_over_cycles(comm, map_count, cycles, std::mem_fn(&Cycle::cost));
  if (costs.sum() <= 0) return {VectorD::Zero(map_count), VectorD::Zero(map_count)};
  const double mean_cost = costs.sum() / counts.sum();
  const VectorD on_cycle = counts.cwiseMin(1);
  const VectorD prices = on_cycle.cwiseQuotient(costs.cwiseMax(1e-3 * mean_cost));
  return {prices * (mean_cost * on_cycle.sum() / prices.sum()),
          (costs.array() / counts.array().max(1) - 2 * mean_cost / 3).max(0), mean_cost};
}

double shortfall(const Cycle& cycle, const VectorD& blame) {
  return cycle.cost - blame[cycle.maps[0]] - blame[cycle.maps[1]] - blame[cycle.maps[2]];
}

/// The programme over the few cycles that have been found to bind, which every rank holds.
class WorkingProgramme {
 public:
  explicit WorkingProgramme(const BlameObjective& objective)
      : prices_(objective.prices), blame_(objective.guess), counts_(VectorD::Zero(blame_.size())) {}

  [[nodiscard]] const VectorD& blame() const { return blame_; }

  /// Takes in each map's most violated cycle, and returns the worst shortfall of those. Collective.
  double add_violated(const Communicator& comm, const std::vector<Cycle>& cycles) {
    std::vector<Cycle> offered;
    for (const auto& some : comm.gather_all(most_violated(cycles))) {
      offered.insert(offered.end(), some.begin(), some.end());
    }
    double worst = 0;
    for (const Cycle& cycle : most_violated(offered)) {
      worst = std::max(worst, shortfall(cycle, blame_));
      taken_.insert(cycle.maps);
      cycles_.push_back(cycle);
      duals_.push_back(0);
      for (const int map : cycle.maps) counts_[map] += 1;
    }
    return worst;
  }

  /// Chambolle and Pock's primal-dual step, reflected, and drawn ever less towards where this call
  /// began (Halpern's iteration). The blame moves `pace` times as fast as with their diagonal
  /// steps, and the duals that much slower. Returns the last step's largest change.
  double iterate(int steps, double pace) {
    const VectorD first_blame = blame_;
    const std::vector<double> first_duals = duals_;
    const VectorD rates = pace * counts_.cwiseMax(1).cwiseInverse();
    const double dual_rate = 1 / (3 * pace);
    VectorD excess = -prices_;
    for (std::size_t c = 0; c < cycles_.size(); ++c) {
      for (const int map : cycles_[c].maps) excess[map] += duals_[c];
    }
    double change = 0;
    for (int step = 1; step <= steps; ++step) {
      // The last step is a plain one, so that nothing ends below zero.
      const auto advance = [last = step == steps, pull = 1.0 / (step + 1)](double from, double to,
                                                                           double first) {
        return last ? to : (1 - pull) * (2 * to - from) + pull * first;
      };
      const VectorD next = (blame_ + excess.cwiseProduct(rates)).cwiseMax(0);
      const VectorD ahead = 2 * next - blame_;
      change = (next - blame_).cwiseAbs().maxCoeff();
      excess = -prices_;
      for (std::size_t c = 0; c < cycles_.size(); ++c) {
        const double dual = std::max(0.0, duals_[c] + dual_rate * shortfall(cycles_[c], ahead));
        change = std::max(change, pace * std::abs(dual - duals_[c]));
        duals_[c] = advance(duals_[c], dual, first_duals[c]);
        for (const int map : cycles_[c].maps) excess[map] += duals_[c];
      }
      for (Index map = 0; map < blame_.size(); ++map) {
        blame_[map] = advance(blame_[map], next[map], first_blame[map]);
      }
    }
    return change;
  }

 private:
  /// Ties go by the maps' numbers, so that it does not matter which rank has which cycle.
  [[nodiscard]] std::vector<Cycle> most_violated(const std::vector<Cycle>& cycles) const {
    std::vector<const Cycle*> worst(blame_.size());
    VectorD most = VectorD::Zero(blame_.size());
    for (const Cycle& cycle : cycles) {
      const double missing = shortfall(cycle, blame_);
      if (missing <= 0) continue;
      for (const int map : cycle.maps) {
        if (missing < most[map] || (missing == most[map] && worst[map]->maps < cycle.maps))
          continue;
        if (taken_.contains(cycle.maps)) break;
        most[map] = missing;
        worst[map] = &cycle;
      }
    }
    std::vector<Cycle> chosen;
    for (int map = 0; map < blame_.size(); ++map) {
      const Cycle* cycle = worst[map];
      const auto chose_it_before = [&](int other) { return other < map && worst[other] == cycle; };
      if (cycle != nullptr && std::ranges::none_of(cycle->maps, chose_it_before)) {
        chosen.push_back(*cycle);
      }
    }
    return chosen;
  }

  VectorD prices_;
  VectorD blame_;
  VectorD counts_;  ///< Of each map's cycles among cycles_.
  std::vector<Cycle> cycles_;
  std::vector<double> duals_;
  std::set<std::array<int, 3>> taken_;
};

}  // namespace

VectorD blame_maps(const Communicator& comm, int map_count, const std::vector<Cycle>& cycles) {
  constexpr int most_rounds = 130;
  constexpr int steps_per_round = 50;
  constexpr double settled = 2e-5;
  constexpr double satisfied = 2e-4;
  const BlameObjective objective = blame_objective(comm, map_count, cycles);
  if (objective.mean_cost == 0) return objective.guess;
  WorkingProgramme programme(objective);
  // Real maps settle soonest at a slow pace. Where they differ widely in quality, the blame has
  // far to go along directions that hardly change the objective, so the pace rises.
  double pace = 0.005;
  for (int round = 0; round < most_rounds; ++round) {
    const double missing = programme.add_violated(comm, cycles) / objective.mean_cost;
    const double change = programme.iterate(steps_per_round, pace) / objective.mean_cost;
    if (comm.max(std::max(missing / satisfied, change / settled)) < 1) break;
    pace = std::min(1.0, 1.05 * pace);
  }
  return programme.blame();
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
