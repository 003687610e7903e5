#include "morphvq/study/group_tests.hpp"

#include "morphvq/stats/labels.hpp"
#include "sections.hpp"

namespace morphvq {
namespace {

void describe_permutations(const Study& study, Findings& findings) {
  const std::size_t individuals = distinct_labels(pick(study.individual, study.studied)).size();
  findings.methods.push_back(fmt::format(
      "Tests of shape used all principal components and {} permutations (seed {}).{}",
      study.permutations, study.seed,
      individuals == study.studied.size()
          ? ""
          : fmt::format(" The specimens of each of the {} individuals stayed together in folds and "
                        "permutations.",
                        individuals)));
}

}  // namespace

void test_groups(const Communicator& comm, const Study& study, Findings& findings) {
  // The work on pairs and in the classifiers grows with the square of this.
  constexpr std::size_t most_groups = 200;
  const std::vector<GroupedSample> samples = grouped_samples(study, findings);
  const bool compares_each = !samples.empty() && study.groups.size() <= most_groups;
  if (study.groups.size() > most_groups) {
    findings.cautions.push_back(fmt::format(
        "Classification and pairwise tests are left out: they take up to {} groups, and {} has {}. "
        "Choose a coarser column, or some groups with --subset.",
        most_groups, study.group_by, study.groups.size()));
  }
  describe_permutations(study, findings);
  if (compares_each) add_classification(comm, study, samples, findings);
  add_model_anova(comm, study, findings);
  if (compares_each) add_pairwise_tests(comm, study, samples, findings);
  if (!samples.empty()) add_disparity(comm, study, samples, findings);
  add_allometry(comm, study, findings);
  add_repeatability(study, findings);
  add_mantel_tests(comm, study, findings);
  add_variance(study, findings);
}

}  // namespace morphvq
