#include "morphvq/stats/labels.hpp"
#include "morphvq/stats/variation.hpp"
#include "sections.hpp"

namespace morphvq {
namespace {

std::string disparity_headline(const GroupedSample& sample, const VectorD& variances, double p) {
  if (p > headline_level) {
    return fmt::format(
        "In the {} variables, the groups do not clearly differ in disparity (p = {:.2g}).",
        sample.kind(), p);
  }
  Index most = 0;
  Index least = 0;
  variances.maxCoeff(&most);
  variances.minCoeff(&least);
  return fmt::format(
      "In the {} variables, the groups differ in disparity (p = {:.2g}): {} varies most, and {} "
      "least.",
      sample.kind(), p, sample.groups[most], sample.groups[least]);
}

}  // namespace

void add_disparity(const Communicator& comm, const Study& study,
                   const std::vector<GroupedSample>& samples, Findings& findings) {
  const auto tests = compute_everywhere(comm, samples.size(), [&](int i) {
    return dispersion_test(samples[i].scores(), samples[i].labels, samples[i].individual,
                           study.permutations, study.seed);
  });
  ResultTable groups{
      "statistics/disparity.csv",
      "Disparity, and each group's share of the variance",
      "Disparity is a group's variance about its own mean. Its share is its part of the "
      "sum of squares about the mean of all groups.",
      {"variables", "group", "specimens", "disparity", "share_of_variance"},
      {}};
  ResultTable overall{
      "statistics/disparity_tests.csv",
      "Tests of disparity",
      "Whether the groups differ in how far their specimens lie from the group's mean. "
      "If they do, and differ in number too, tests of their means may mislead.",
      {"variables", "f", "p"},
      {}};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const GroupedSample& sample = samples[i];
    const Disparity result = disparity(sample.scores(), sample.labels);
    const std::vector<Indices> members = members_of(sample.labels);
    for (Index g = 0; g < std::ssize(members); ++g) {
      groups.rows.push_back({sample.kind(), sample.groups[g], count_cell(members[g].size()),
                             result.variances[g], result.shares[g]});
    }
    overall.rows.push_back({sample.kind(), tests[i].f ? Cell(*tests[i].f) : Cell(), tests[i].p});
    if (i == 0)
      findings.headlines.push_back(disparity_headline(sample, result.variances, tests[i].p));
  }
  findings.tables.push_back(std::move(groups));
  findings.tables.push_back(std::move(overall));
  findings.methods.emplace_back(
      "Disparity was the sum of a group's variances, and was tested on the distances from the "
      "group "
      "means (Anderson 2006) by permuting the labels.");
  findings.citations.emplace_back(
      "Anderson MJ (2006). Distance-based tests for homogeneity of multivariate dispersions. "
      "Biometrics 62: 245–253.");
}

}  // namespace morphvq
