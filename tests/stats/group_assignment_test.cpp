#include "morphvq/stats/group_assignment.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "morphvq/base/random.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

constexpr int drawn_groups = 4;

struct DrawnRows {
  MatrixD rows;
  Indices labels;
};

/// Normal groups whose means lie `apart` along an axis each, and whose spreads grow by `widening`.
DrawnRows draw_groups(Random& random, int count, int columns, double apart, double widening) {
  DrawnRows drawn{MatrixD(count, columns), {}};
  for (int i = 0; i < count; ++i) {
    const int group = i % drawn_groups;
    for (double& value : drawn.rows.row(i)) value = (1 + widening * group) * random.normal();
    drawn.rows(i, group) += apart;
    drawn.labels.push_back(group);
  }
  return drawn;
}

/// Kolmogorov's distance from the uniform distribution.
double distance_from_uniform(std::vector<double> values) {
  std::ranges::sort(values);
  double distance = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double expected = (static_cast<double>(i) + 0.5) / static_cast<double>(values.size());
    distance = std::max(distance, std::abs(values[i] - expected));
  }
  return distance;
}

TEST(GroupTypicality, IsUniformForNewRowsOfSmallGroupsInManyVariables) {
  constexpr int columns = 60;
  for (const int kept : {columns, 30}) {
    Random random(0, "typicality");
    std::vector<double> values;
    for (int collection = 0; collection < 60; ++collection) {
      const auto [members, labels] = draw_groups(random, 24, columns, 8, 0.03);
      const auto remainders = [&](const MatrixD& rows) -> VectorD {
        return rows.rightCols(columns - kept).rowwise().norm();
      };
      const GroupTypicality typicality(members.leftCols(kept), remainders(members), labels);
      const auto [rows, groups] = draw_groups(random, 16, columns, 8, 0.03);
      for (int i = 0; i < rows.rows(); ++i) {
        values.push_back(typicality(rows.row(i).head(kept), remainders(rows)[i], groups[i]));
      }
      EXPECT_EQ(typicality(VectorD::Zero(kept), 100, 0), 1.0 / 25);
    }
    // Steps of 1/25, and sampling.
    EXPECT_LT(distance_from_uniform(values), 0.1) << kept;
  }
}

TEST(GroupProbabilities, AreAsSureAsTheyAreRight) {
  constexpr int collections = 20;
  constexpr int new_rows = 100;
  Random random(0, "probabilities");
  double stated = 0;
  double right = 0;
  double held_out = 0;
  for (int collection = 0; collection < collections; ++collection) {
    const auto [members, labels] = draw_groups(random, 40, 50, 3, 0);
    const GroupProbabilities probabilities_of(members, labels, 0);
    const auto [rows, groups] = draw_groups(random, new_rows, 50, 3, 0);
    const MatrixD probabilities = probabilities_of(rows);
    EXPECT_TRUE(probabilities.rowwise().sum().isOnes(1e-12));
    const Indices predicted = largest_columns(probabilities);
    for (int i = 0; i < new_rows; ++i) right += predicted[i] == groups[i] ? 1.0 / new_rows : 0;
    stated += probabilities.rowwise().maxCoeff().mean();
    held_out += probabilities_of.accuracy();
  }
  EXPECT_GT(right / collections, 0.7);  // Chance is a quarter.
  EXPECT_NEAR(stated / collections, right / collections, 0.05);
  EXPECT_NEAR(held_out / collections, right / collections, 0.05);
}

TEST(GroupProbabilities, AreNeverCertainOfAFewMembers) {
  const MatrixD members{{0.0}, {0.0}, {1.0}, {1.0}};
  // ε is 1/6, and half of it goes to the other group.
  EXPECT_NEAR(GroupProbabilities(members, {0, 0, 1, 1}, 0)(MatrixD{{1.0}})(0, 1), 11.0 / 12, 1e-9);
}

}  // namespace
}  // namespace morphvq
