#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "morphvq/stats/anova.hpp"
#include "morphvq/stats/cross_validation.hpp"
#include "morphvq/stats/group_products.hpp"
#include "morphvq/stats/kmeans.hpp"
#include "morphvq/stats/labels.hpp"
#include "morphvq/stats/logistic.hpp"
#include "morphvq/stats/pca.hpp"
#include "morphvq/stats/variation.hpp"
#include "support/distances.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

MatrixD noise(Index rows, Index columns, Random& random) {
  return random_matrix(rows, columns, random).cast<double>();
}

/// A random effect for each label.
MatrixD effects_of(const Indices& labels, Index columns, Random& random) {
  return pick_rows(noise(label_count(labels), columns, random), labels);
}

/// counts[k] rows of label k.
Indices runs_of(const Indices& counts) {
  Indices labels;
  for (int k = 0; k < std::ssize(counts); ++k) labels.insert(labels.end(), counts[k], k);
  return labels;
}

Indices cycle_of(int period, int rows) {
  Indices labels = first_indices(rows);
  for (int& label : labels) label %= period;
  return labels;
}

AnovaTerm factor_term(const Indices& levels, const Indices& replicates = {}) {
  return {levels, {}, replicates};
}

AnovaModel model_of(std::vector<AnovaTerm> terms, const Indices& individual) {
  return {std::move(terms), individual, individual};
}

/// Kolmogorov and Smirnov's test at the level 0.001, on p-values from 99 permutations.
testing::AssertionResult are_uniform(const std::function<double(Random&, int)>& p_value) {
  constexpr int trials = 400;
  std::vector<double> p(trials);
  for (int trial = 0; trial < trials; ++trial) {
    Random random(1, "null data", trial);
    p[trial] = p_value(random, trial);
  }
  double distance = 0;
  for (int percent = 1; percent < 100; ++percent) {
    const auto below = std::ranges::count_if(p, [&](double x) { return 100 * x < percent + 0.5; });
    distance = std::max(distance, std::abs(1.0 * below / trials - percent / 100.0));
  }
  return testing::AssertionResult(distance < 1.95 / std::sqrt(trials)) << "distance " << distance;
}

TEST(ReferencePca, OtherRowsMoveNeitherTheAxesNorAnyDistance) {
  Random random(1, "reference");
  const Indices reference{0, 2, 3, 5, 6};
  for (const int columns : {3, 6, 40}) {
    MatrixD data = noise(9, columns, random);
    data.row(1) *= -100;
    const PrincipalComponents all = principal_components(data, reference);
    const PrincipalComponents alone = principal_components(pick_rows(data, reference));
    const Index leading = alone.scores.cols();
    EXPECT_TRUE(pick_rows(all.scores, reference).leftCols(leading).isApprox(alone.scores, 1e-8));
    EXPECT_TRUE(all.variances.head(leading).isApprox(alone.variances, 1e-8));
    EXPECT_TRUE(all.variances.tail(all.variances.size() - leading).isZero());
    EXPECT_TRUE(pair_distances(all.scores).isApprox(pair_distances(data), 1e-8));
  }
}

TEST(Permutations, IndividualsKeepOneLabelOrExchangeTheirOwn) {
  const Indices individual{0, 0, 1, 1, 1, 2, 3, 4, 4, 4};
  const Indices labels{0, 0, 1, 1, 1, 0, 1, 0, 0, 1};
  const LabelPermutations shuffles(labels, individual, 1);
  EXPECT_EQ(shuffles(0), labels);
  std::vector<Indices> seen;
  for (int k = 1; k < 200; ++k) {
    const Indices shuffled = seen.emplace_back(shuffles(k));
    EXPECT_EQ(label_count(crossed(crossed(individual, labels), shuffled)), 6);
    EXPECT_NE(shuffled[8], shuffled[9]);
  }
  EXPECT_EQ(label_count(labels_of(seen)), 6 * 2);  // Two of four individuals, and a swap.
}

TEST(Permutations, CorrectionsFollowTheirDefinitions) {
  const std::vector p{0.04, 0.01, 0.03, 0.005, 0.7};
  EXPECT_THAT(holm_p_values(p), Pointwise(DoubleNear(1e-12), {0.09, 0.04, 0.09, 0.025, 0.7}));
  EXPECT_THAT(false_discovery_p_values(p),
              Pointwise(DoubleNear(1e-12), {0.05, 0.025, 0.05, 0.025, 0.7}));
}

TEST(Anova, BalancedDesignsGiveTheTextbookRatios) {
  Random random(1, "balanced");
  const MatrixD shapes = noise(24, 5, random);
  const auto ratio = [&](const AnovaModel& model, int term, int error) {
    const std::vector<SumOfSquares> sums = sums_of_squares(model, shapes);
    const TermTest test = test_term(model, term, shapes, 19, 1).value();
    EXPECT_EQ(test.error_df, sums[error].df);
    return test.f / (sums[term].ss / sums[term].df * sums[error].df / sums[error].ss);
  };
  const Indices genus = runs_of({12, 12});
  const Indices six = runs_of({4, 4, 4, 4, 4, 4});
  const AnovaModel nested =
      model_of({factor_term(genus, six), factor_term(six)}, first_indices(24));
  EXPECT_NEAR(ratio(nested, 0, 1), 1, 1e-9);
  EXPECT_NEAR(ratio(nested, 1, 2), 1, 1e-9);

  // Six individuals, each side scanned twice.
  const Indices side = cycle_of(2, 24);
  const Indices bone = crossed(six, side);
  AnovaModel sides{{factor_term(six), factor_term(side), factor_term(bone)}, six, bone};
  sides.terms[0].names_individuals = sides.terms[2].names_individuals = true;
  EXPECT_NEAR(ratio(sides, 0, 2), 1, 1e-9);
  EXPECT_NEAR(ratio(sides, 1, 2), 1, 1e-9);
  EXPECT_NEAR(ratio(sides, 2, 3), 1, 1e-9);
}

TEST(GroupProducts, AreThoseOfEachRowWithTheMeanOfItsGroup) {
  Random random(1, "products");
  for (const int groups : {2, 5}) {
    for (const int columns : {3, 37, 90}) {
      MatrixD rows = noise(30, columns, random).array() + 5;
      rows.row(7) = rows.row(3);
      const MatrixD X = about_mean(rows);
      const auto largest_error = [&](const Indices& labels, std::span<const double> products) {
        const VectorD expected =
            pick_rows(means_by(labels, X), labels).cwiseProduct(X).rowwise().sum();
        return (Eigen::Map<const VectorD>(products.data(), 30) - expected).cwiseAbs().maxCoeff();
      };
      const LabelPermutations shuffles(cycle_of(groups, 30), first_indices(30), 1);
      EXPECT_LT(GroupProducts(rows).permuted(shuffles, 140, largest_error).maxCoeff(), 1e-10);
    }
  }
}

// A constant covariate changes nothing but the way of computing: by a basis, or by a projection.
TEST(Anova, AFactorAloneIsTestedAsInAnyOtherModel) {
  Random random(1, "one way");
  const Indices individual = runs_of(Indices(80, 2));
  for (const int groups : {3, 40}) {
    const Indices levels = pick(cycle_of(groups, 80), individual);
    const MatrixD shapes = noise(160, 50, random);
    const AnovaModel alone = model_of({factor_term(levels)}, individual);
    const AnovaModel general = model_of({{levels, VectorD::Ones(160), {}}}, individual);
    const TermTest quick = test_term(alone, 0, shapes, 999, 1).value();
    const TermTest slow = test_term(general, 0, shapes, 999, 1).value();
    EXPECT_NEAR(quick.f, slow.f, 1e-9);
    EXPECT_EQ(quick.stratum, slow.stratum);
    EXPECT_EQ(quick.error_df, slow.error_df);
    // Two estimates, whose difference has a standard error of 0.022 at most.
    EXPECT_NEAR(quick.p, slow.p, 0.08);
    for (const int part : {0, 1}) {
      EXPECT_EQ(sums_of_squares(alone, shapes)[part].df, sums_of_squares(general, shapes)[part].df);
      EXPECT_NEAR(sums_of_squares(alone, shapes)[part].ss,
                  sums_of_squares(general, shapes)[part].ss, 1e-8);
    }
  }
}

TEST(Anova, TermsWithNothingToTestHaveNoTest) {
  Random random(1, "untestable");
  const Indices group = runs_of({3, 3});
  const AnovaModel twice = model_of({factor_term(group), factor_term(group)}, first_indices(6));
  EXPECT_TRUE(test_term(twice, 0, noise(6, 4, random), 19, 1));
  EXPECT_FALSE(test_term(twice, 1, noise(6, 4, random), 19, 1));
  EXPECT_FALSE(test_term(twice, 0, MatrixD::Ones(6, 4), 19, 1));
  EXPECT_FALSE(test_term(model_of({factor_term(group)}, group), 0, noise(6, 4, random), 19, 1));
}

TEST(UniformP, GroupsBesideAStrongCovariate) {
  const Indices group = runs_of({4, 7, 13});
  EXPECT_TRUE(are_uniform([&](Random& random, int seed) {
    const MatrixD size = noise(24, 1, random) + effects_of(group, 1, random);
    const MatrixD shapes = noise(24, 30, random) + 3 * size * noise(1, 30, random);
    const AnovaModel model =
        model_of({{Indices(24, 0), size, {}}, factor_term(group)}, first_indices(24));
    return test_term(model, 1, shapes, 99, seed)->p;
  }));
}

TEST(UniformP, GroupsOfUnevenlySampledSpeciesOrIndividuals) {
  const Indices unit = runs_of({1, 5, 2, 2, 7, 1, 3, 2, 4, 1, 1, 3});
  const Indices group = pick(cycle_of(3, 12), unit);
  const Indices rows = first_indices(32);
  const auto is_level = [&](const AnovaModel& model) {
    return are_uniform([&](Random& random, int seed) {
      return test_term(model, 0, noise(32, 8, random) + 2 * effects_of(unit, 8, random), 99, seed)
          ->p;
    });
  };
  EXPECT_TRUE(is_level(model_of({factor_term(group, unit), factor_term(unit)}, rows)));
  EXPECT_TRUE(is_level(model_of({factor_term(group)}, unit)));
  EXPECT_FALSE(is_level(model_of({factor_term(group)}, rows)));
}

TEST(UniformP, SidesWithinIndividualsAndASmallEffectIsFound) {
  const Indices individual = runs_of(Indices(12, 2));
  const Indices side = cycle_of(2, 24);
  const AnovaModel model{{factor_term(side)}, individual, first_indices(24)};
  const auto p_value = [&](Random& random, int seed, double effect) {
    const MatrixD shapes = noise(24, 8, random) + 20 * effects_of(individual, 8, random) +
                           effect * effects_of(side, 8, random);
    return test_term(model, 0, shapes, 99, seed)->p;
  };
  EXPECT_TRUE(are_uniform([&](Random& random, int seed) { return p_value(random, seed, 0); }));
  Random random(1, "effect");
  EXPECT_LE(p_value(random, 1, 1), 0.02);
}

TEST(UniformP, MantelWithRepeatedIndividuals) {
  const Indices individual = runs_of({2, 2, 2, 2, 2, 2, 1, 1, 1, 1});
  EXPECT_TRUE(are_uniform([&](Random& random, int seed) {
    const MatrixD first = noise(16, 6, random) + 3 * effects_of(individual, 6, random);
    const MatrixD second = noise(16, 6, random) + 3 * effects_of(individual, 6, random);
    return mantel_test(first, second, individual, 99, seed)->p;
  }));
}

TEST(UniformP, DispersionInSmallGroupsAndADoubledSpreadIsFound) {
  const Indices group = runs_of({2, 3, 4, 11});
  const Indices rows = first_indices(20);
  EXPECT_TRUE(are_uniform([&](Random& random, int seed) {
    return dispersion_test(noise(20, 30, random), group, rows, 99, seed).p;
  }));
  Random random(1, "spread");
  MatrixD shapes = noise(20, 30, random);
  shapes.bottomRows(11) *= 2;
  EXPECT_LE(dispersion_test(shapes, group, rows, 99, 1).p, 0.02);
}

TEST(Repeatability, IsTheIntraclassCorrelation) {
  // Means of 2, 6 and 10: mean squares of 32 and 2, and so a variance of 15 among the objects.
  const Repeatability result =
      repeatability(MatrixD{{1}, {3}, {5}, {7}, {9}, {11}}, runs_of({2, 2, 2}));
  EXPECT_NEAR(result.among, 32, 1e-12);
  EXPECT_NEAR(result.within, 2, 1e-12);
  EXPECT_NEAR(result.value, 15.0 / 17, 1e-12);
}

std::vector<ClassifierScore> classifier_scores(const MatrixD& rows, const Indices& labels,
                                               const Indices& individual, int seed) {
  const CrossValidation validation(labels, individual, 19, seed);
  std::vector<FoldPredictions> predictions;
  for (const int fold : distinct_labels(validation.folds())) {
    predictions.push_back(validation.predict(rows, fold));
  }
  std::vector<ClassifierScore> scores;
  for (const int c : first_indices(classifier_names.size())) {
    scores.push_back(validation.score(predictions, c));
  }
  return scores;
}

TEST(Folds, AreStratifiedAndKeepIndividualsWhole) {
  const Indices individual = runs_of(Indices(35, 2));
  const Indices labels = pick(runs_of({22, 11, 2}), individual);
  const Indices folds = stratified_folds(labels, individual, 1);
  EXPECT_EQ(label_count(folds), 11);
  EXPECT_EQ(label_count(crossed(individual, folds)), 35);
  EXPECT_EQ(label_count(crossed(labels, folds)), 11 + 11 + 2);
  EXPECT_EQ(label_count(stratified_folds(runs_of({4, 2}), first_indices(6), 1)), 4);
}

TEST(Folds, ASampleKeepsTheProportionsAndTwoWholeIndividualsOfEachLabel) {
  const Indices individual = runs_of(Indices(500, 2));
  const Indices labels = pick(runs_of({400, 97, 3}), individual);
  const Indices rows = stratified_sample(labels, individual, 100, 1);
  EXPECT_EQ(pick(labels, rows), runs_of({80, 20, 4}));
  EXPECT_EQ(distinct_labels(pick(individual, rows)).size(), 52);
}

TEST(Kmeans, CentresOfManyRowsAreTheMeansOfAllTheirMembers) {
  Random random(1, "many rows");
  const Indices labels = cycle_of(4, 3000);
  const MatrixD rows = 20 * effects_of(labels, 5, random) + noise(3000, 5, random);
  const MatrixD centres = kmeans_centres(rows, 4, random);
  const MatrixD means = means_by(labels, rows);
  EXPECT_TRUE(pick_rows(centres, nearest_centres(means, centres)).isApprox(means, 1e-12));
}

TEST(Classifiers, SeparateDistantGroupsEvenOfIdenticalRows) {
  Random random(1, "distant");
  const Indices labels = runs_of({6, 4, 2});
  for (const double spread : {0.0, 0.05}) {
    const MatrixD rows = effects_of(labels, 20, random) + spread * noise(12, 20, random);
    const std::vector<ClassifierScore> scores =
        classifier_scores(rows, labels, first_indices(12), 1);
    for (const auto kind :
         {ClassifierKind::logistic, ClassifierKind::lda, ClassifierKind::kmeans}) {
      EXPECT_EQ(scores[static_cast<int>(kind)].predicted, labels);
    }
  }
}

// A twin among the training rows would give its label away.
TEST(Classifiers, AreAtChanceOnMeaninglessLabelsOfTwins) {
  const Indices individual = runs_of(Indices(16, 2));
  const Indices labels = pick(cycle_of(2, 16), individual);
  constexpr int trials = 60;
  Eigen::Matrix<double, 4, 3> means = Eigen::Matrix<double, 4, 3>::Zero();
  for (int trial = 0; trial < trials; ++trial) {
    Random random(1, "twins", trial);
    const MatrixD rows = effects_of(individual, 20, random) + 0.1 * noise(32, 20, random);
    const std::vector<ClassifierScore> scores = classifier_scores(rows, labels, individual, trial);
    for (int c = 0; c < 4; ++c) {
      const PermutationTest& test = scores[c].accuracy;
      means.row(c) += Point(test.observed, test.null_mean, test.p <= 0.2 ? 1 : 0) / trials;
    }
  }
  // Over three standard errors each. Ties can only make small p-values rarer.
  EXPECT_LT((means.col(0).array() - 0.5).abs().maxCoeff(), 0.06) << means;
  EXPECT_LT((means.col(1).array() - 0.5).abs().maxCoeff(), 0.02) << means;
  EXPECT_LT(means.col(2).maxCoeff(), 0.36) << means;
}

TEST(Classifiers, LogisticProbabilitiesBalanceThePenalty) {
  Random random(1, "logistic");
  const Indices labels = runs_of({20, 10, 5});
  const MatrixD rows = effects_of(labels, 6, random) + noise(35, 6, random);
  const MatrixD X = LeadingComponents(rows)(rows);
  const MatrixD misses =
      indicators(labels, 3) - ClassifierTrainer(X, 3, 1).fit(ClassifierKind::logistic, labels)(X);
  // The gradient vanishes, from a size of about 20 at the start.
  EXPECT_LT((misses.transpose() * X - logistic_weights(X, labels).leftCols(X.cols())).norm(), 0.1);
  EXPECT_LT(misses.colwise().sum().norm(), 0.1);
}

TEST(Classifiers, NeverPredictAClassWithoutRows) {
  Random random(1, "absent");
  const MatrixD X = noise(8, 3, random);
  const ClassifierTrainer trainer(X, 3, 1);
  for (int kind = 0; kind < 4; ++kind) {
    const MatrixD odds = trainer.fit(static_cast<ClassifierKind>(kind), runs_of({4, 0, 4}))(X);
    EXPECT_TRUE(odds.col(1).isZero());
    EXPECT_TRUE(odds.rowwise().sum().isOnes(1e-12));
  }
}

}  // namespace
}  // namespace morphvq
