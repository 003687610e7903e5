#include "morphvq/study/map_coverage.hpp"

#include <cmath>

namespace morphvq {

void add_map_coverage(const Store& analysis, const Study& study, Findings& findings) {
  const auto coverage = analysis.read<MapCoverage>("coverage");
  const auto count = static_cast<double>(coverage.first.size());
  ResultTable pairs{
      "statistics/coverage_by_pair.csv", "", "", {"first", "second", "before", "after"}, {}};
  for (std::size_t e = 0; e < coverage.first.size(); ++e) {
    pairs.rows.push_back({study.names[coverage.first[e]], study.names[coverage.second[e]],
                          coverage.before[e], coverage.after[e]});
  }
  ResultTable summary{"statistics/coverage.csv",
                      "Bijective coverage of the maps",
                      "The share of a specimen's sample points that its functional map sends to a "
                      "point of their own, over pairs drawn at random. Higher is better.",
                      {"refinement", "mean", "sd", "pairs"},
                      {}};
  const auto add_row = [&](const std::string& when, const std::vector<double>& values) {
    const Eigen::Map<const Eigen::ArrayXd> shares(values.data(), std::ssize(values));
    summary.rows.push_back({when, shares.mean(),
                            std::sqrt((shares - shares.mean()).square().sum() / (count - 1)),
                            count});
  };
  add_row("before", coverage.before);
  add_row("after", coverage.after);
  findings.tables.push_back(std::move(summary));
  findings.tables.push_back(std::move(pairs));
}

}  // namespace morphvq
