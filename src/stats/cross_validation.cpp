#include "morphvq/stats/cross_validation.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/base/random.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

/// The share of right predictions among the rows of each part.
VectorD hit_rates(const Indices& parts, const Indices& labels, const Indices& predicted) {
  MatrixD hits(std::ssize(labels), 1);
  for (Index i = 0; i < hits.rows(); ++i) hits(i, 0) = labels[i] == predicted[i] ? 1 : 0;
  return means_by(parts, hits);
}

/// The individuals, numbered without gaps, that have each set of labels.
std::vector<Indices> strata_of(const Indices& labels, const Indices& animal) {
  std::vector<Indices> label_sets;
  for (const Indices& rows : members_of(animal)) {
    label_sets.push_back(distinct_labels(pick(labels, rows)));
  }
  return members_of(labels_of(label_sets));
}

}  // namespace

Indices stratified_folds(const Indices& labels, const Indices& individual, std::uint64_t seed) {
  constexpr int most_folds = 11;
  const Indices animal = labels_of(individual);
  const std::vector<Indices> strata = strata_of(labels, animal);
  int count = 2;
  for (const Indices& stratum : strata) {
    count = std::clamp(static_cast<int>(stratum.size()), count, most_folds);
  }
  Random random(seed, "folds");
  Indices folds(label_count(animal));
  int dealt = 0;
  for (const Indices& stratum : strata) {
    const auto size = static_cast<int>(stratum.size());
    for (const int i : random.distinct(size, size)) folds[stratum[i]] = dealt++ % count;
  }
  return pick(folds, animal);
}

Indices stratified_sample(const Indices& labels, const Indices& individual, int count,
                          std::uint64_t seed) {
  const Indices animal = labels_of(individual);
  const double share = count / static_cast<double>(labels.size());
  Random random(seed, "stratified sample");
  std::vector<bool> is_taken(label_count(animal), false);
  for (const Indices& stratum : strata_of(labels, animal)) {
    const auto size = static_cast<int>(stratum.size());
    const int wanted = std::min(size, std::max(2, static_cast<int>(std::lround(share * size))));
    for (const int i : random.distinct(wanted, size)) is_taken[stratum[i]] = true;
  }
  Indices rows = first_indices(std::ssize(labels));
  std::erase_if(rows, [&](int row) { return !is_taken[animal[row]]; });
  return rows;
}

CrossValidation::CrossValidation(const Indices& labels, const Indices& individual, int permutations,
                                 std::uint64_t seed)
    : folds_(stratified_folds(labels, individual, seed)), seed_(seed) {
  constexpr std::size_t most_rows_to_reorder = 20;
  if (labels.size() <= most_rows_to_reorder) {
    const RowPermutations shuffles(individual, RowPermutations::Blocks::exchange, seed);
    for (int number = 0; number <= permutations; ++number) orders_.push_back(shuffles(number));
    arrangements_.assign(orders_.size(), labels);
    return;
  }
  const LabelPermutations shuffles(labels, individual, seed, folds_);
  for (int number = 0; number <= permutations; ++number) arrangements_.push_back(shuffles(number));
  orders_ = {first_indices(std::ssize(labels))};
}

FoldPredictions CrossValidation::predict(const MatrixD& rows, int fold) const {
  Indices training;
  Indices held_out;
  for (int i = 0; i < rows.rows(); ++i) (folds_[i] == fold ? held_out : training).push_back(i);
  FoldPredictions result{0, std::vector<std::vector<Indices>>(classifier_names.size())};
  for (const Indices& order : orders_) {
    const MatrixD known = pick_rows(rows, pick(order, training));
    const LeadingComponents features(known);
    const MatrixD unseen = features(pick_rows(rows, pick(order, held_out)));
    const ClassifierTrainer trainer(features(known), label_count(arrangements_.front()), seed_);
    if (&order == &orders_.front()) result.components = static_cast<int>(unseen.cols());
    for (int kind = 0; kind < std::ssize(classifier_names); ++kind) {
      for (std::size_t number = 0; number < arrangements_.size() / orders_.size(); ++number) {
        const Classifier classifier =
            trainer.fit(static_cast<ClassifierKind>(kind), pick(arrangements_[number], training));
        result.predicted[kind].push_back(largest_columns(classifier(unseen)));
      }
    }
  }
  return result;
}

ClassifierScore CrossValidation::score(const std::vector<FoldPredictions>& predictions,
                                       int classifier) const {
  ClassifierScore score;
  VectorD accuracies(std::ssize(arrangements_));
  VectorD balanced(accuracies.size());
  for (Index number = 0; number < accuracies.size(); ++number) {
    Indices predicted;
    Indices taken(predictions.size(), 0);
    for (const int fold : folds_) {
      predicted.push_back(predictions[fold].predicted[classifier][number][taken[fold]++]);
    }
    const Indices& labels = arrangements_[number];
    const VectorD by_fold = hit_rates(folds_, labels, predicted);
    accuracies[number] = by_fold.mean();
    balanced[number] = hit_rates(labels, labels, predicted).mean();
    if (number > 0) continue;
    score.sd = (by_fold.array() - by_fold.mean()).matrix().norm() / std::sqrt(by_fold.size() - 1);
    score.predicted = predicted;
  }
  score.accuracy = permutation_test(accuracies);
  score.balanced = permutation_test(balanced);
  return score;
}

}  // namespace morphvq
