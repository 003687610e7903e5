#include <algorithm>
#include <map>

#include "morphvq/stats/cross_validation.hpp"
#include "morphvq/stats/labels.hpp"
#include "sections.hpp"

namespace morphvq {
namespace {

/// Bounds each fold's eigenproblem, which would otherwise grow with the cube of the collection.
constexpr Index most_classified_columns = 600;
/// Bounds the shuffles, each of which costs as much as the classification itself.
constexpr int most_shuffled_specimens = 1000;

struct ClassifiedSample {
  const GroupedSample& sample;
  CrossValidation validation;
  double components = 0;  ///< The mean over the folds.
  std::vector<ClassifierScore> scores = {};

  [[nodiscard]] int fold_count() const { return label_count(validation.folds()); }
};

/// Every shuffle refits every classifier in every fold, so there are fewer than in the tests.
int classifier_permutations(const Study& study) {
  constexpr std::size_t large_study = 300;
  constexpr int fewest = 24;
  constexpr int most = 999;
  const int thinning = study.studied.size() > large_study ? 40 : 10;
  return std::min(study.permutations,
                  std::clamp((study.permutations + 1) / thinning - 1, fewest, most));
}

/// The columns of most variance, chosen without regard to labels.
MatrixD classified_rows(const Sample& sample) {
  MatrixD rows = sample.scores();
  if (rows.cols() <= most_classified_columns) return rows;
  Indices columns = columns_by_variance(rows);
  columns.resize(most_classified_columns);
  return rows(Eigen::all, columns);
}

std::vector<ClassifiedSample> cross_validate(const Communicator& comm, const Study& study,
                                             const std::vector<GroupedSample>& samples,
                                             int permutations) {
  std::vector<ClassifiedSample> results;
  std::vector<MatrixD> rows;
  std::vector<std::pair<std::size_t, int>> folds;
  for (const GroupedSample& sample : samples) {
    results.push_back({sample, {sample.labels, sample.individual, permutations, study.seed}});
    for (const int fold : first_indices(results.back().fold_count())) {
      folds.emplace_back(rows.size(), fold);
    }
    rows.push_back(classified_rows(sample));
  }
  const auto predictions = compute_everywhere(comm, folds.size(), [&](int i) {
    const auto [sample, fold] = folds[i];
    return results[sample].validation.predict(rows[sample], fold);
  });
  auto next = predictions.begin();
  for (ClassifiedSample& result : results) {
    const std::vector<FoldPredictions> own(next, next + result.fold_count());
    next += result.fold_count();
    for (const FoldPredictions& fold : own) result.components += fold.components;
    result.components /= result.fold_count();
    for (const int classifier : first_indices(classifier_names.size())) {
      result.scores.push_back(result.validation.score(own, classifier));
    }
  }
  return results;
}

bool is_too_large_to_shuffle(const GroupedSample& sample) {
  return std::ssize(sample.specimens) > most_shuffled_specimens;
}

GroupedSample shuffled_part(const Study& study, const GroupedSample& sample) {
  const Indices rows =
      stratified_sample(sample.labels, sample.individual, most_shuffled_specimens, study.seed);
  return {sample_of(study, *sample.space, pick(sample.specimens, rows)), sample.groups,
          pick(sample.labels, rows)};
}

/// Accuracies are always those of all specimens. In a large study, a part of them is classified
/// again beside its own shuffles, which gives the chance levels and an exact p.
std::vector<ClassifiedSample> classify(const Communicator& comm, const Study& study,
                                       const std::vector<GroupedSample>& samples) {
  const int permutations = classifier_permutations(study);
  if (!is_too_large_to_shuffle(samples.front())) {
    return cross_validate(comm, study, samples, permutations);
  }
  std::vector<GroupedSample> parts;
  parts.reserve(samples.size());
  for (const GroupedSample& sample : samples) parts.push_back(shuffled_part(study, sample));
  const std::vector<ClassifiedSample> shuffled = cross_validate(comm, study, parts, permutations);
  std::vector<ClassifiedSample> results = cross_validate(comm, study, samples, 0);
  for (std::size_t i = 0; i < results.size(); ++i) {
    for (std::size_t c = 0; c < classifier_names.size(); ++c) {
      for (const auto test : {&ClassifierScore::accuracy, &ClassifierScore::balanced}) {
        (results[i].scores[c].*test).p = (shuffled[i].scores[c].*test).p;
        (results[i].scores[c].*test).null_mean = (shuffled[i].scores[c].*test).null_mean;
      }
    }
  }
  return results;
}

/// "24 shuffles of the labels"
std::string shuffles_in_words(const Study& study, const GroupedSample& first) {
  return fmt::format("{} shuffles of the labels{}", classifier_permutations(study),
                     is_too_large_to_shuffle(first)
                         ? fmt::format(" of {} specimens drawn at random",
                                       shuffled_part(study, first).labels.size())
                         : "");
}

ResultTable accuracy_table(const Study& study, const std::vector<ClassifiedSample>& results) {
  ResultTable table{
      "classification.csv",
      fmt::format("Classification by {}", study.group_by),
      fmt::format("The share of held-out specimens that were put in the right group: its mean and "
                  "standard deviation over the folds. Balanced accuracy weighs the groups equally. "
                  "Chance and p come from {}.",
                  shuffles_in_words(study, results.front().sample)),
      {"variables", "classifier", "accuracy", "sd", "chance", "p", "balanced_accuracy",
       "balanced_chance", "balanced_p", "folds", "components"},
      {}};
  for (const ClassifiedSample& result : results) {
    for (std::size_t c = 0; c < result.scores.size(); ++c) {
      const ClassifierScore& score = result.scores[c];
      table.rows.push_back({result.sample.kind(), classifier_names[c], score.accuracy.observed,
                            score.sd, score.accuracy.null_mean, score.accuracy.p,
                            score.balanced.observed, score.balanced.null_mean, score.balanced.p,
                            count_cell(result.fold_count()), result.components});
    }
  }
  return table;
}

ResultTable confusion_table(const std::vector<ClassifiedSample>& results) {
  ResultTable table{"statistics/confusion.csv",
                    "",
                    "",
                    {"variables", "classifier", "actual", "predicted", "count"},
                    {}};
  for (const ClassifiedSample& result : results) {
    const GroupedSample& sample = result.sample;
    for (std::size_t c = 0; c < result.scores.size(); ++c) {
      std::map<std::pair<int, int>, double> counts;
      for (std::size_t i = 0; i < sample.labels.size(); ++i) {
        counts[{sample.labels[i], result.scores[c].predicted[i]}] += 1;
      }
      for (const auto& [cell, count] : counts) {
        table.rows.push_back({sample.kind(), classifier_names[c], sample.groups[cell.first],
                              sample.groups[cell.second], count});
      }
    }
  }
  return table;
}

ResultTable predictions_table(const Study& study, const std::vector<ClassifiedSample>& results) {
  ResultTable table{
      "statistics/predictions.csv", "", "", {"variables", "specimen", "fold", "actual"}, {}};
  table.columns.insert(table.columns.end(), classifier_names.begin(), classifier_names.end());
  for (const ClassifiedSample& result : results) {
    const GroupedSample& sample = result.sample;
    for (std::size_t i = 0; i < sample.labels.size(); ++i) {
      table.rows.push_back({sample.kind(), study.names[sample.specimens[i]],
                            count_cell(result.validation.folds()[i] + 1),
                            sample.groups[sample.labels[i]]});
      for (const ClassifierScore& score : result.scores) {
        table.rows.back().emplace_back(sample.groups[score.predicted[i]]);
      }
    }
  }
  return table;
}

std::string accuracy_headline(const Study& study, const std::vector<ClassifiedSample>& results) {
  const auto logistic = [](const ClassifiedSample& result) {
    return result.scores[static_cast<int>(ClassifierKind::logistic)].accuracy;
  };
  const PermutationTest first = logistic(results.front());
  double least = 1;
  double most = 0;
  for (const ClassifiedSample& result : results) {
    least = std::min(least, logistic(result).observed);
    most = std::max(most, logistic(result).observed);
  }
  return fmt::format(
      "{}Logistic regression on the {} variables finds the {} of {} of held-out specimens, where "
      "chance gives {} (p = {:.2g}). Over all kinds of variable it finds {}.",
      first.p <= headline_level ? "" : "Classification is not clearly better than chance. ",
      results.front().sample.kind(), study.group_by, as_percent(first.observed),
      as_percent(first.null_mean), first.p,
      least == most ? "the same" : as_percent(least) + " to " + as_percent(most));
}

void describe_classification(const Study& study, const ClassifiedSample& first,
                             Findings& findings) {
  findings.methods.push_back(fmt::format(
      "{} specimens were classified into {} groups by {}, with stratified {}-fold "
      "cross-validation. Within each fold, the principal components that held 95% of the variance "
      "were the input to multinomial logistic regression with a ridge penalty, linear discriminant "
      "analysis with shrinkage (Ledoit and Wolf 2004), Gaussian naive Bayes and k-means. Chance "
      "levels came from {}, which kept the folds stratified.",
      first.sample.specimens.size(), first.sample.groups.size(), study.group_by, first.fold_count(),
      shuffles_in_words(study, first.sample)));
  if (first.sample.space->components.scores.cols() > most_classified_columns) {
    findings.methods.push_back(fmt::format(
        "Those components were sought within the {} largest of the whole collection, which depend "
        "on no label.",
        most_classified_columns));
  }
  findings.citations.emplace_back(
      "Ledoit O, Wolf M (2004). A well-conditioned estimator for large-dimensional covariance "
      "matrices. Journal of Multivariate Analysis 88: 365–411.");
}

}  // namespace

void add_classification(const Communicator& comm, const Study& study,
                        const std::vector<GroupedSample>& samples, Findings& findings) {
  const std::vector<ClassifiedSample> results = classify(comm, study, samples);
  findings.tables.push_back(accuracy_table(study, results));
  findings.tables.push_back(confusion_table(results));
  findings.tables.push_back(predictions_table(study, results));
  findings.headlines.push_back(accuracy_headline(study, results));
  describe_classification(study, results.front(), findings);
}

}  // namespace morphvq
