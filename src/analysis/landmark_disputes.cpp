#include "morphvq/analysis/landmark_disputes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "morphvq/base/median.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

/// Two swapped labels, or `scattered`.
using Objection = std::pair<int, int>;
constexpr Objection scattered{-1, -1};

/// Sound pairs of very different molars differ by up to 0.075 √area in the median.
constexpr double most_median_disagreement = 0.15;

/// The sets share a label.
std::vector<Objection> objections_between(const PlacedLandmarks& one,
                                          const PlacedLandmarks& other) {
  constexpr double least_gain = 0.02;
  const auto [mine, theirs] = shared_rows(one.labels, other.labels);
  const Points a = one.points(mine, Eigen::all);
  const Points b = other.points(theirs, Eigen::all);
  const VectorD apart = (a - b).rowwise().norm();
  // Among very few points, two swapped ones would set the median themselves.
  const double usual = apart.size() > 4 ? median({apart.begin(), apart.end()}) : apart.minCoeff();
  if (usual > most_median_disagreement) return {scattered};

  const double needed_gain = least_gain + 2 * usual;
  Indices far;
  for (int i = 0; i < apart.size(); ++i) {
    if (apart[i] > needed_gain / 2) far.push_back(i);
  }
  std::vector<Objection> objections;
  for (auto i = far.begin(); i != far.end(); ++i) {
    for (auto j = i + 1; j != far.end(); ++j) {
      const double kept = apart[*i] + apart[*j];
      const double exchanged = (a.row(*i) - b.row(*j)).norm() + (a.row(*j) - b.row(*i)).norm();
      if (kept > 2 * exchanged && kept - exchanged > needed_gain) {
        objections.emplace_back(one.labels[mine[*i]], one.labels[mine[*j]]);
      }
    }
  }
  return objections;
}

/// Whether the two points of a swap are in reverse order on the judge; nothing if it lacks one.
std::optional<bool> are_reversed(const PlacedLandmarks& set, const PlacedLandmarks& judge,
                                 const Objection& swap) {
  const Indices mine = shared_rows(set.labels, {swap.first, swap.second}).first;
  const Indices theirs = shared_rows(judge.labels, {swap.first, swap.second}).first;
  if (theirs.size() < 2) return std::nullopt;
  return (set.points.row(mine[0]) - set.points.row(mine[1]))
             .dot(judge.points.row(theirs[0]) - judge.points.row(theirs[1])) < 0;
}

/// The objections to one set that most of those who can judge them share, and who does. It takes
/// clear evidence to raise a swap, but then the order of the two points decides each vote.
std::map<Objection, Indices> upheld_objections(const std::vector<PlacedLandmarks>& sets, int set) {
  constexpr int most_judges = 9;
  Indices near;
  Indices far;
  std::set<Objection> swaps;
  for (const int judge : spread_others(set, std::ssize(sets), most_judges)) {
    if (shared_rows(sets[set].labels, sets[judge].labels).first.empty()) continue;
    const std::vector<Objection> raised = objections_between(sets[set], sets[judge]);
    if (raised == std::vector{scattered}) {
      far.push_back(judge);
    } else {
      near.push_back(judge);
      swaps.insert(raised.begin(), raised.end());
    }
  }
  if (far.size() > near.size()) return {{scattered, far}};
  std::map<Objection, Indices> upheld;
  for (const Objection& swap : swaps) {
    Indices accusers;
    std::size_t defenders = 0;
    for (const int judge : near) {
      const std::optional<bool> is_reversed = are_reversed(sets[set], sets[judge], swap);
      if (is_reversed == true) accusers.push_back(judge);
      if (is_reversed == false) ++defenders;
    }
    if (accusers.size() > defenders) upheld[swap] = accusers;
  }
  return upheld;
}

}  // namespace

std::string LandmarkDispute::describe(const std::vector<std::string>& labels) const {
  constexpr std::size_t most_named = 5;
  if (swaps.empty()) {
    return "most landmarks land far from the others', so they are in another order or its map is "
           "wrong";
  }
  std::vector<std::string> pairs;
  for (const auto& [first, second] : std::span(swaps).first(std::min(swaps.size(), most_named))) {
    pairs.push_back(fmt::format("{} and {}", labels[first], labels[second]));
  }
  return fmt::format("the landmarks {}{} are swapped", fmt::join(pairs, ", "),
                     swaps.size() > most_named ? ", and more," : "");
}

std::vector<LandmarkDispute> find_disputes(const std::vector<PlacedLandmarks>& sets) {
  std::vector<std::map<Objection, Indices>> upheld(sets.size());
  parallel_for(sets.size(), [&](int set) { upheld[set] = upheld_objections(sets, set); });
  std::vector<LandmarkDispute> disputes;
  for (int set = 0; set < std::ssize(sets); ++set) {
    if (upheld[set].empty()) continue;
    LandmarkDispute dispute{set, {}, true};
    for (const auto& entry : upheld[set]) {
      const Objection& objection = entry.first;
      if (objection != scattered) dispute.swaps.push_back(objection);
      const auto is_accused = [&](int judge) { return upheld[judge].contains(objection); };
      if (std::all_of(entry.second.begin(), entry.second.end(), is_accused)) {
        dispute.is_outvoted = false;
      }
    }
    disputes.push_back(std::move(dispute));
  }
  return disputes;
}

std::vector<LandmarkDispute> find_disputes(const Communicator& comm, kernels::Device& device,
                                           const Store& analysis,
                                           const std::vector<EmbeddedLandmarks>& sets) {
  ShapeTable<PlacedLandmarks> carried(sets.size());
  const Indices owned = owned_shapes(comm, sets.size());
  share_input_errors(comm, [&] {
    const int central = analysis.read<Indices>("limit_shape/panel_specimens").at(0);
    const SpecimenSurface surface = read_remeshed_surface(analysis, central);
    parallel_for(owned.size(), [&](int i) {
      const EmbeddedLandmarks& set = sets[owned[i]];
      carried[owned[i]] = {central, set.labels, estimate_landmarks(device, set, surface).points};
    });
  });
  share_with_all(comm, carried);
  return find_disputes(carried);
}

Indices spread_others(int own, int count, int most) {
  const Index taken = std::min(most, count - 1);
  Indices others;
  for (Index i = 0; i < taken; ++i) {
    others.push_back(static_cast<int>((own + 1 + (2 * i + 1) * (count - 1) / (2 * taken)) % count));
  }
  return others;
}

}  // namespace morphvq
