#include "morphvq/study/landmark_errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "morphvq/analysis/landmark_disputes.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

constexpr std::array compared_methods{"morphvq", "auto3dgm"};
constexpr int most_sources = 10;

/// One landmark, carried from one specimen to another.
struct CarriedError {
  int label = 0;
  std::array<float, 2> distances{};  ///< For each method, in units of √area.
};

Points stored_pseudolandmarks(const Store& analysis, int specimen) {
  return analysis.read<Matrix>(specimen_path(specimen, "variables/pseudolandmarks")).cast<double>();
}

Indices nearest_pseudolandmarks(const Store& analysis, const EmbeddedLandmarks& set) {
  const Points pseudolandmarks = stored_pseudolandmarks(analysis, set.specimen);
  Indices nearest(set.labels.size());
  for (Index i = 0; i < set.points.rows(); ++i) {
    (pseudolandmarks.rowwise() - set.points.row(i)).rowwise().squaredNorm().minCoeff(&nearest[i]);
  }
  return nearest;
}

std::vector<CarriedError> errors_on_target(kernels::Device& device, const Store& analysis,
                                           const std::vector<EmbeddedLandmarks>& sets, int target,
                                           const ShapeTable<Indices>& nearest,
                                           const Indices& individual) {
  const EmbeddedLandmarks& truth = sets[target];
  const SpecimenSurface surface = read_remeshed_surface(analysis, truth.specimen);
  const Points pseudolandmarks = stored_pseudolandmarks(analysis, truth.specimen);
  std::vector<CarriedError> errors;
  for (const int source : spread_others(target, std::ssize(sets), most_sources)) {
    if (individual[sets[source].specimen] == individual[truth.specimen]) continue;
    const Points mapped = estimate_landmarks(device, sets[source], surface).points;
    const auto [from, to] = shared_rows(sets[source].labels, truth.labels);
    for (std::size_t i = 0; i < from.size(); ++i) {
      const auto distance = [&, row = to[i]](const Point& estimate) {
        return static_cast<float>((estimate - truth.points.row(row)).norm());
      };
      errors.push_back({truth.labels[to[i]],
                        {distance(mapped.row(from[i])),
                         distance(pseudolandmarks.row(nearest[source][from[i]]))}});
    }
  }
  return errors;
}

/// For each label and method, all distances. Collective.
std::vector<std::array<std::vector<double>, 2>> measure_errors(
    const Communicator& comm, kernels::Device& device, const Store& analysis,
    const std::vector<EmbeddedLandmarks>& sets, std::size_t label_count,
    const Indices& individual) {
  const Indices owned = owned_shapes(comm, sets.size());
  const auto fill = [&](auto& table, const auto& entry) {
    share_input_errors(comm, [&] {
      parallel_for(owned.size(), [&](int i) { table[owned[i]] = entry(owned[i]); });
    });
    share_with_all(comm, table);
  };
  ShapeTable<Indices> nearest(sets.size());
  fill(nearest, [&](int set) { return nearest_pseudolandmarks(analysis, sets[set]); });
  ShapeTable<std::vector<CarriedError>> by_target(sets.size());
  fill(by_target,
       [&](int set) { return errors_on_target(device, analysis, sets, set, nearest, individual); });

  std::vector<std::array<std::vector<double>, 2>> distances(label_count);
  for (const std::vector<CarriedError>& errors : by_target) {
    for (const CarriedError& error : errors) {
      for (const int method : {0, 1})
        distances[error.label][method].push_back(error.distances[method]);
    }
  }
  return distances;
}

struct ErrorSummary {
  double mean = 0;
  std::vector<Cell> cells;  ///< Mean, standard deviation, quartiles and count.
};

ErrorSummary summarise_errors(std::vector<double> distances) {
  std::sort(distances.begin(), distances.end());
  const Eigen::Map<const Eigen::ArrayXd> sorted(distances.data(), std::ssize(distances));
  const auto count = static_cast<double>(sorted.size());
  const auto quantile = [&](double share) {
    const double place = share * (count - 1);
    const auto below = static_cast<Index>(place);
    return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                     place - std::floor(place));
  };
  const double mean = sorted.mean();
  const Cell sd =
      count > 1 ? Cell(std::sqrt((sorted - mean).square().sum() / (count - 1))) : Cell();
  return {mean, {mean, sd, quantile(0.25), quantile(0.5), quantile(0.75), count}};
}

}  // namespace

void add_landmark_errors(const Communicator& comm, kernels::Device& device, const Store& analysis,
                         const std::vector<EmbeddedLandmarks>& sets,
                         const std::vector<std::string>& labels, const Study& study,
                         Findings& findings) {
  auto distances = measure_errors(comm, device, analysis, sets, labels.size(), study.individual);
  ResultTable table{"statistics/landmark_errors.csv",
                    "Landmark error",
                    "The distance between a landmark placed by hand and the same landmark carried "
                    "from one other specimen, as a share of the square root of the surface area. "
                    "It includes the error of placing both by hand.",
                    {"landmark", "method", "mean", "sd", "q1", "median", "q3", "pairs"},
                    {}};
  std::array<double, 2> totals{};
  int scored = 0;
  int closer = 0;
  for (std::size_t label = 0; label < labels.size(); ++label) {
    if (distances[label][0].empty()) continue;
    std::array<double, 2> means{};
    for (const int method : {0, 1}) {
      ErrorSummary summary = summarise_errors(std::move(distances[label][method]));
      summary.cells.insert(summary.cells.begin(), {labels[label], compared_methods[method]});
      table.rows.push_back(std::move(summary.cells));
      means[method] = summary.mean;
      totals[method] += summary.mean;
    }
    ++scored;
    closer += means[0] < means[1] ? 1 : 0;
  }
  if (scored == 0) {
    findings.cautions.emplace_back(
        "Landmark error is not measured: that needs the same landmarks on two studied "
        "individuals.");
    return;
  }
  findings.tables.push_back(std::move(table));
  findings.headlines.push_back(fmt::format(
      "Landmarks carried from one specimen miss those placed by hand by {:.3g} √area on average, "
      "against {:.3g} for auto3dgm's pseudolandmarks; the maps come closer on {} of {} landmarks.",
      totals[0] / scored, totals[1] / scored, closer, scored));
  findings.methods.push_back(
      fmt::format("Landmark error was measured as by Thomas et al. (2023): the manual landmarks "
                  "were carried to "
                  "each of {} specimens from up to {} other individuals in turn, by the maps and "
                  "by the nearest "
                  "auto3dgm pseudolandmark, and compared with that specimen's own.",
                  sets.size(), most_sources));
}

}  // namespace morphvq
