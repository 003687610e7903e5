#include <algorithm>

#include "design.hpp"
#include "morphvq/base/random.hpp"
#include "morphvq/stats/labels.hpp"
#include "morphvq/stats/variation.hpp"
#include "sections.hpp"

namespace morphvq {
namespace {

/// Half a million distances settle r, and the cost grows with their number.
constexpr int most_mantel_specimens = 1000;

struct SpacePair {
  Sample first;
  Sample second;
};

/// Both on the same specimens.
SpacePair paired_samples(const Study& study, const Morphospace& first, const Morphospace& second) {
  Indices shared =
      sample_of(study, second, sample_of(study, first, study.studied).specimens).specimens;
  if (const auto count = static_cast<int>(shared.size()); count > most_mantel_specimens) {
    shared = pick(shared,
                  distinct_labels(
                      Random(study.seed, "Mantel sample").distinct(most_mantel_specimens, count)));
  }
  return {sample_of(study, first, shared), sample_of(study, second, shared)};
}

/// Of the pairs with the manual landmarks if there are any, or else of all.
std::string mantel_headline(const ResultTable& table) {
  std::vector<std::vector<Cell>> rows = table.rows;
  const auto is_automatic = [](const std::vector<Cell>& row) { return row[1] != Cell("manual"); };
  const bool has_manual = !std::all_of(rows.begin(), rows.end(), is_automatic);
  if (has_manual) std::erase_if(rows, is_automatic);
  const auto [least, most] = std::minmax_element(
      rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a[3] < b[3]; });
  const auto describe = [](const std::vector<Cell>& row) {
    return fmt::format("{:.2f} ({} with {})", std::get<double>(row[3]),
                       std::get<std::string>(row[0]), std::get<std::string>(row[1]));
  };
  return fmt::format("{} the distances among specimens correlate from r = {} to {}.",
                     has_manual ? "Between the manual landmarks and the other variables,"
                                : "Between kinds of variable,",
                     describe(*least), describe(*most));
}

}  // namespace

void add_mantel_tests(const Communicator& comm, const Study& study, Findings& findings) {
  std::vector<SpacePair> pairs;
  for (auto first = study.morphospaces.begin(); first != study.morphospaces.end(); ++first) {
    for (auto second = first + 1; second != study.morphospaces.end(); ++second) {
      SpacePair pair = paired_samples(study, *first, *second);
      if (pair.first.specimens.size() >= 3) pairs.push_back(std::move(pair));
    }
  }
  const auto tests = compute_everywhere(comm, pairs.size(), [&](int i) {
    return mantel_test(pairs[i].first.scores(), pairs[i].second.scores(), pairs[i].first.individual,
                       study.permutations, study.seed);
  });
  ResultTable table{
      "statistics/mantel.csv",
      "Agreement between kinds of variable",
      "Pearson's r between the distances of all pairs of specimens, and its Mantel test.",
      {"first", "second", "specimens", "r", "p"},
      {}};
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (!tests[i]) continue;
    table.rows.push_back({pairs[i].first.kind(), pairs[i].second.kind(),
                          count_cell(pairs[i].first.specimens.size()), tests[i]->observed,
                          tests[i]->p});
  }
  if (table.rows.empty()) return;
  findings.headlines.push_back(mantel_headline(table));
  findings.tables.push_back(std::move(table));
  findings.methods.push_back(fmt::format(
      "Kinds of variable were compared by Pearson's r between their Euclidean distances{}, with "
      "Mantel's (1967) test.",
      std::ssize(study.studied) > most_mantel_specimens
          ? fmt::format(" among {} specimens drawn at random", most_mantel_specimens)
          : ""));
  findings.citations.emplace_back(
      "Mantel N (1967). The detection of disease clustering and a generalized regression approach. "
      "Cancer Research 27: 209–220.");
}

void add_variance(const Study& study, Findings& findings) {
  ResultTable summary{
      "statistics/pca.csv",
      "Principal components",
      "The shares of the variance on the first three components, and how many hold 95%.",
      {"variables", "total_variance", "pc1", "pc2", "pc3", "components_for_95"},
      {}};
  ResultTable all{"statistics/pca_variance.csv",
                  "",
                  "",
                  {"variables", "component", "variance", "share", "cumulative"},
                  {}};
  for (const Morphospace& space : study.morphospaces) {
    if (has_own_reference(study)) {
      findings.score_tables.push_back({fmt::format("statistics/scores/{}.csv", space.kind),
                                       pick(study.names, space.specimens),
                                       space.components.scores.cast<float>()});
    }
    const VectorD& variances = space.components.variances;
    const double total = variances.sum();
    if (total == 0) continue;
    const auto share = [&](Index c) { return c < variances.size() ? variances[c] / total : 0.0; };
    const Index needed = components_for_most_variance(variances);
    if (summary.rows.empty()) {
      findings.headlines.push_back(fmt::format(
          "The first two components of the {} variables hold {} of their variance; 95% takes {}.",
          space.kind, as_percent(share(0) + share(1)), needed));
    }
    summary.rows.push_back({space.kind, total, share(0), share(1), share(2), count_cell(needed)});
    double cumulative = 0;
    for (Index c = 0; c < variances.size(); ++c) {
      cumulative += share(c);
      all.rows.push_back({space.kind, count_cell(c + 1), variances[c], share(c), cumulative});
    }
  }
  findings.tables.push_back(std::move(summary));
  findings.tables.push_back(std::move(all));
}

}  // namespace morphvq
