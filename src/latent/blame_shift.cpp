#include "morphvq/latent/blame_shift.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <queue>
#include <utility>

namespace morphvq {
namespace {

/// Successive shortest paths. The blame is each map's reduced length, so it is zero under a flow.
class BlameFlow {
 public:
  BlameFlow(int shape_count, const Pairs& pairs, const VectorD& prices, VectorD& blame)
      : pairs_(pairs),
        blame_(blame),
        flow_(VectorD::Zero(blame.size())),
        excess_(VectorD::Zero(shape_count)),
        leaving_(shape_count) {
    for (int map = 0; map < blame.size(); ++map) {
      if (prices[map] <= 0) continue;
      leaving_[start(map)].push_back(map);
      excess_[start(map)] += prices[map];
      excess_[end(map)] -= prices[map];
    }
  }

  /// Only rounding can leave an excess that no shape lacks.
  void drain(int source) {
    while (excess_[source] > 0) {
      const Search search = nearest_shortage(source);
      if (search.sink < 0) return;
      shift(search.distances.cwiseMin(search.distances[search.sink]));
      send(source, search);
    }
  }

 private:
  struct Search {
    VectorD distances;
    Indices arrived_by;
    int sink = -1;
  };

  [[nodiscard]] static int reverse(int map) { return map ^ 1; }
  [[nodiscard]] int start(int map) const {
    return map % 2 == 0 ? pairs_[map / 2].first : pairs_[map / 2].second;
  }
  [[nodiscard]] int end(int map) const { return start(reverse(map)); }
  /// Taking back a flow the other way is free.
  [[nodiscard]] bool undoes(int map) const { return flow_[reverse(map)] > 0; }

  [[nodiscard]] Search nearest_shortage(int source) const {
    Search search{VectorD::Constant(excess_.size(), std::numeric_limits<double>::infinity()),
                  Indices(excess_.size(), -1)};
    using Reached = std::pair<double, int>;
    std::priority_queue<Reached, std::vector<Reached>, std::greater<>> queue;
    queue.emplace(search.distances[source] = 0, source);
    while (!queue.empty() && search.sink < 0) {
      const auto [distance, shape] = queue.top();
      queue.pop();
      if (distance > search.distances[shape]) continue;
      if (excess_[shape] < 0) search.sink = shape;
      for (const int map : leaving_[shape]) {
        const double further = distance + (undoes(map) ? 0 : blame_[map]);
        if (further >= search.distances[end(map)]) continue;
        search.arrived_by[end(map)] = map;
        queue.emplace(search.distances[end(map)] = further, end(map));
      }
    }
    return search;
  }

  void shift(const VectorD& potentials) {
    for (const Indices& maps : leaving_) {
      for (const int map : maps) {
        blame_[map] = std::max(0.0, blame_[map] + potentials[start(map)] - potentials[end(map)]);
      }
    }
  }

  void send(int source, const Search& search) {
    Indices path;
    for (int shape = search.sink; shape != source; shape = start(path.back())) {
      path.push_back(search.arrived_by[shape]);
    }
    double amount = std::min(excess_[source], -excess_[search.sink]);
    for (const int map : path) {
      if (undoes(map)) amount = std::min(amount, flow_[reverse(map)]);
    }
    for (const int map : path) {
      if (undoes(map)) {
        flow_[reverse(map)] -= amount;
      } else {
        flow_[map] += amount;
      }
    }
    excess_[source] -= amount;
    excess_[search.sink] += amount;
  }

  const Pairs& pairs_;
  VectorD& blame_;
  VectorD flow_;
  VectorD excess_;
  std::vector<Indices> leaving_;
};

}  // namespace

VectorD cheapest_shift(int shape_count, const Pairs& pairs, const VectorD& prices, VectorD blame) {
  BlameFlow flow(shape_count, pairs, prices, blame);
  for (int shape = 0; shape < shape_count; ++shape) flow.drain(shape);
  return blame;
}

}  // namespace morphvq
