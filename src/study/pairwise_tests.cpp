#include <algorithm>
#include <cmath>

#include "covariates.hpp"
#include "model_columns.hpp"
#include "morphvq/stats/group_products.hpp"
#include "morphvq/stats/labels.hpp"
#include "morphvq/stats/variation.hpp"
#include "sections.hpp"

namespace morphvq {
namespace {

struct GroupPair {
  int first = 0;
  int second = 0;
};

struct PairOutcome {
  double distance = 0;
  std::optional<TermTest> means;
  double disparity_p = 1;
};

/// The study's model if the groups are a term of it, so that pairs get the same covariates and the
/// same error; or else the groups alone.
struct PairModel {
  ModelTerms terms;
  int term = 0;

  explicit PairModel(const Study& study) : terms{{{study.group_by}}} {
    for (int t = 0; t < std::ssize(study.model); ++t) {
      if (study.model[t].variables != std::vector{study.group_by}) continue;
      terms = study.model;
      term = t;
    }
  }
};

/// `rows` are those of the sample in two groups, rising.
PairOutcome compare_pair(const Study& study, const GroupedSample& sample, const Indices& rows) {
  const Sample both = sample_of(study, *sample.space, pick(sample.specimens, rows));
  const Indices labels = labels_of(pick(sample.labels, rows));
  const MatrixD scores = in_few_columns(about_mean(both.scores()));
  const MatrixD means = means_by(labels, scores);
  PairOutcome outcome{
      (means.row(0) - means.row(1)).norm(), std::nullopt,
      dispersion_test(scores, labels, both.individual, study.permutations, study.seed).p};
  const PairModel model(study);
  const Indices complete = complete_cases(study, model.terms, both.specimens);
  if (complete.empty()) return outcome;
  Indices kept = first_indices(scores.rows());
  std::erase_if(kept, [&](int row) {
    return !std::binary_search(complete.begin(), complete.end(), both.specimens[row]);
  });
  outcome.means = test_term(model_columns(study, model.terms, complete), model.term,
                            pick_rows(scores, kept), study.permutations, study.seed);
  return outcome;
}

struct PairCounts {
  int tested = 0;
  int differing = 0;
};

PairCounts add_pair_rows(const Communicator& comm, const Study& study, const GroupedSample& sample,
                         ResultTable& table) {
  std::vector<GroupPair> pairs;
  for (int a = 0; a < std::ssize(sample.groups); ++a) {
    for (int b = a + 1; b < std::ssize(sample.groups); ++b) pairs.push_back({a, b});
  }
  const std::vector<Indices> members = members_of(sample.labels);
  const auto outcomes = compute_everywhere(comm, pairs.size(), [&](int i) {
    Indices rows;
    std::ranges::merge(members[pairs[i].first], members[pairs[i].second], std::back_inserter(rows));
    return compare_pair(study, sample, rows);
  });
  std::vector<double> p;
  std::vector<double> disparity_p;
  for (const PairOutcome& outcome : outcomes) {
    if (outcome.means) p.push_back(outcome.means->p);
    disparity_p.push_back(outcome.disparity_p);
  }
  const std::vector<double> holm = holm_p_values(p);
  const std::vector<double> fdr = false_discovery_p_values(p);
  const std::vector<double> disparity_fdr = false_discovery_p_values(disparity_p);

  PairCounts counts;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    std::vector<Cell> row{sample.kind(), sample.groups[pairs[i].first],
                          sample.groups[pairs[i].second], outcomes[i].distance};
    if (const std::optional<TermTest>& test = outcomes[i].means) {
      row.insert(row.end(), {test->f, test->z, test->p, holm[counts.tested], fdr[counts.tested]});
      counts.differing += fdr[counts.tested++] <= headline_level ? 1 : 0;
    }
    row.resize(table.columns.size() - 2);
    row.insert(row.end(), {disparity_p[i], disparity_fdr[i]});
    table.rows.push_back(std::move(row));
  }
  return counts;
}

void comment_on_pairs(const Study& study, const GroupedSample& sample, PairCounts counts,
                      Findings& findings) {
  const std::size_t pairs = sample.groups.size() * (sample.groups.size() - 1) / 2;
  if (counts.tested < static_cast<int>(pairs)) {
    findings.cautions.push_back(
        fmt::format("{} of the {} pairs of groups have too few independent replicates for a test "
                    "of their means.",
                    pairs - counts.tested, pairs));
  }
  const PriorCovariates covariates(study);
  covariates.caution_about_gaps(findings);
  if (counts.tested < 2) return;
  findings.headlines.push_back(fmt::format(
      "In the {} variables, {} of {} pairs of groups differ in mean shape{}, at a false discovery "
      "rate of 5%.",
      sample.kind(), counts.differing, counts.tested, covariates.proviso()));
  const auto needed = std::lround(counts.tested / headline_level) - 1;
  if (study.permutations < needed) {
    findings.cautions.push_back(fmt::format(
        "With {} pairs of groups, no p-value can pass Holm's correction. Read p_fdr, or raise "
        "--permutations well above {}.",
        counts.tested, needed));
  }
}

}  // namespace

void add_pairwise_tests(const Communicator& comm, const Study& study,
                        const std::vector<GroupedSample>& samples, Findings& findings) {
  ResultTable table{
      "statistics/pairwise.csv",
      "Pairs of groups",
      "The distance between two groups' means, and tests of their means and their disparities that "
      "use those two groups alone. p_holm bounds the chance of any false finding among the pairs, "
      "and p_fdr the expected share of false findings.",
      {"variables", "first", "second", "distance", "f", "z", "p", "p_holm", "p_fdr", "disparity_p",
       "disparity_p_fdr"},
      {}};
  for (const GroupedSample& sample : samples) {
    const PairCounts counts = add_pair_rows(comm, study, sample, table);
    if (&sample == &samples.front()) comment_on_pairs(study, sample, counts, findings);
  }
  constexpr std::size_t most_rows_shown = 2000;
  if (table.rows.size() > most_rows_shown) table.title.clear();
  findings.tables.push_back(std::move(table));
  if (study.groups.size() == 2) return;
  findings.methods.emplace_back(
      "Each pair of groups was tested alone in the same way, and the p-values were corrected after "
      "Holm (1979) and after Benjamini and Hochberg (1995).");
  findings.citations.emplace_back(
      "Holm S (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
      "Journal "
      "of Statistics 6: 65–70.");
  findings.citations.emplace_back(
      "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
      "powerful approach to multiple testing. Journal of the Royal Statistical Society B 57: "
      "289–300.");
}

}  // namespace morphvq
