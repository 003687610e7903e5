#pragma once
#include <cstdint>
#include <vector>

#include "morphvq/stats/classifiers.hpp"
#include "morphvq/stats/permutations.hpp"

namespace morphvq {

/// The fold of each row. An individual lies in one fold, and each label's individuals are dealt
/// evenly. There are 11 folds, or as many as the largest group has individuals; at least two.
[[nodiscard]] Indices stratified_folds(const Indices& labels, const Indices& individual,
                                       std::uint64_t seed);

/// About `count` of the rows, rising, with the labels in the same proportions. Individuals are
/// taken whole, and each label keeps two.
[[nodiscard]] Indices stratified_sample(const Indices& labels, const Indices& individual, int count,
                                        std::uint64_t seed);

/// The classes predicted for the rows of one fold, by classifier and then by arrangement.
struct FoldPredictions {
  int components = 0;
  std::vector<std::vector<Indices>> predicted;

  static void fields(auto& self, auto&& visit) {
    visit("components", self.components);
    visit("predicted", self.predicted);
  }
};

struct ClassifierScore {
  PermutationTest accuracy;  ///< The mean over the folds.
  double sd = 0;             ///< Of the folds' accuracies, with n − 1.
  PermutationTest balanced;  ///< The mean over the classes of the share that was recognised.
  Indices predicted;         ///< For each row, under the true labels.
};

/// Cross-validation of every classifier under the true labels and under shuffled ones. Labels are
/// shuffled within folds, so that the folds stay stratified and their components serve all
/// shuffles. Folds of a few rows allow too few such shuffles for a small p, so up to 20 rows are
/// shuffled themselves, under fixed labels and folds.
class CrossValidation {
 public:
  /// Labels have no gaps, and each has two individuals or more.
  CrossValidation(const Indices& labels, const Indices& individual, int permutations,
                  std::uint64_t seed);

  [[nodiscard]] const Indices& folds() const { return folds_; }

  /// Fits the components and the classifiers to the rows of the other folds.
  [[nodiscard]] FoldPredictions predict(const MatrixD& rows, int fold) const;
  /// From the predictions of all folds, in order.
  [[nodiscard]] ClassifierScore score(const std::vector<FoldPredictions>& predictions,
                                      int classifier) const;

 private:
  Indices folds_;
  std::vector<Indices> arrangements_;  ///< Of the labels, the true one first.
  std::vector<Indices> orders_;        ///< Of the rows: one for all arrangements, or one for each.
  std::uint64_t seed_;
};

}  // namespace morphvq
