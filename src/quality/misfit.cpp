#include "morphvq/quality/misfit.hpp"

#include <algorithm>
#include <functional>

#include "morphvq/base/median.hpp"
#include "morphvq/parallel/pair_graph.hpp"
#include "morphvq/parallel/pair_results.hpp"

namespace morphvq {
namespace {

/// One shape laid onto one other.
struct Witness {
  Misfit misfit;
  double gap = 0;

  static void fields(auto& self, auto&& visit) {
    visit("misfit", self.misfit);

    visit("gap", self.gap);
  }
};

using PairComparison = std::vector<Witness>;  // The first on the second, and the reverse.

Pairs similar_pairs(const Communicator& comm, const ShapeTable<OrientedSamples>& samples) {
  constexpr int neighbours = 7;
  const Matrix signatures = rows_of_all(comm, samples.size(), [&](int shape) {
    return distance_signature(samples[shape].positions);
  });
  return neighbour_pairs(comm, signatures, neighbours);
}

double mean_of_worst(Vector distances) {
  constexpr Index one_in = 16;
  const Index count = 1 + distances.size() / one_in;
  std::nth_element(distances.begin(), distances.begin() + count, distances.end(), std::greater());
  return distances.head(count).mean();
}

Witness witness(const OrientedSamples& shape, const OrientedSamples& other) {
  constexpr double noise = 1e-3;  // Identical samples leave no distance to divide by.
  const Overlay overlay = lay_onto(shape, other);
  return {
      {(overlay.from_laid.mean() + overlay.from_other.mean()) / 2, overlay.from_laid.mean(),
       (mean_of_worst(overlay.from_other) + noise) / (mean_of_worst(overlay.from_laid) + noise)},
      overlay.gap};
}

/// A fragment lies well on its bone, but not the bone on it.
double mutual_gap(const PairComparison& comparison) {
  return std::max(comparison[0].gap, comparison[1].gap);
}

/// Below this gap two surfaces are one: far closer than similar bones, and close on any scale.
double duplicate_gap(const std::vector<PairComparison>& comparisons) {
  constexpr double remeshing_noise = 4e-4;
  std::vector<double> gaps(comparisons.size());
  std::transform(comparisons.begin(), comparisons.end(), gaps.begin(), mutual_gap);
  return std::clamp(0.4 * median(gaps), remeshing_noise, 3 * remeshing_noise);
}

Misfit typical_of_best(std::vector<Witness> witnesses) {
  if (witnesses.empty()) return {};
  std::ranges::sort(witnesses, {}, [](const Witness& other) { return other.misfit.one_sided; });
  // Among three shapes, a sound one has the stray as one of its two witnesses.
  if (witnesses.size() < 3) return witnesses.front().misfit;
  const auto middle = [&](double Misfit::*measure, std::size_t count) {
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = witnesses[i].misfit.*measure;
    std::ranges::sort(values);
    return values[(count - 1) / 2];
  };
  // A part is missing only if most have it: the best three may share an extra.
  const double missing = middle(&Misfit::missing, 3);
  return {middle(&Misfit::overall, 3), middle(&Misfit::one_sided, 3),
          std::min(missing, std::max(1.0, middle(&Misfit::missing, witnesses.size())))};
}

}  // namespace

Vector distance_signature(const Matrix& positions) {
  constexpr int probes = 64;
  constexpr double spread = 0.12;
  Random random(0, "probes");
  Vector signature(probes);
  for (float& distance : signature) {
    Eigen::RowVectorXf probe(3);
    for (float& coordinate : probe) coordinate = static_cast<float>(spread * random.normal());
    distance = (positions.rowwise() - probe).rowwise().norm().minCoeff();
  }
  return signature;
}

Screening screen_collection(const Communicator& comm, ShapeTable<OrientedSamples> samples,
                            const Progress& progress) {
  const Pairs pairs = similar_pairs(comm, samples);
  ShapeExchange(comm, shapes_in(my_pairs(comm, pairs))).fetch(samples);
  const auto comparisons = compute_for_pairs(comm, pairs, progress, [&](const Pair& pair) {
    return PairComparison{witness(samples[pair.first], samples[pair.second]),
                          witness(samples[pair.second], samples[pair.first])};
  });

  Screening screening{{}, std::vector<Indices>(samples.size())};
  std::vector<std::vector<Witness>> witnessed(samples.size());
  screening.duplicate_gap = duplicate_gap(comparisons);
  for (std::size_t e = 0; e < pairs.size(); ++e) {
    const auto [first, second] = pairs[e];
    if (mutual_gap(comparisons[e]) < screening.duplicate_gap) {
      screening.duplicates[first].push_back(second);
      screening.duplicates[second].push_back(first);
    } else {
      witnessed[first].push_back(comparisons[e][0]);
      witnessed[second].push_back(comparisons[e][1]);
    }
  }
  for (const std::vector<Witness>& witnesses : witnessed) {
    screening.misfits.push_back(typical_of_best(witnesses));
  }
  return screening;
}

Screening screen_newcomer(const OrientedSamples& shape, const std::vector<OrientedSamples>& others,
                          double duplicate_gap) {
  Indices duplicates;
  std::vector<Witness> witnesses;
  for (int other = 0; other < std::ssize(others); ++other) {
    const PairComparison comparison{witness(shape, others[other]), witness(others[other], shape)};
    if (mutual_gap(comparison) < duplicate_gap) {
      duplicates.push_back(other);
    } else {
      witnesses.push_back(comparison[0]);
    }
  }
  return {{typical_of_best(witnesses)}, {duplicates}, duplicate_gap};
}

}  // namespace morphvq
