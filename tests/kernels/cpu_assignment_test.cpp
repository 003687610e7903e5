#include "kernels/cpu/assignment.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "support/instruction_sets.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

Indices assigned(const Matrix& first, const Matrix& second, Vector& prices) {
  Indices match(first.rows(), -1);
  kernels::cpu::assign(
      {static_cast<int>(first.rows()), first.data(), second.data(), prices.data(), match.data()});
  return match;
}

float match_cost(const Matrix& first, const Matrix& second, const Indices& match) {
  return (first - second(match, Eigen::all)).squaredNorm();
}

TEST(Assignment, IsTheBestOfAllPermutations) {
  for_each_instruction_set([] {
    Random random(1, "assignment");
    for (int count = 1; count <= 7; ++count) {
      const Matrix first = random_matrix(count, 3, random);
      const Matrix second = random_matrix(count, 3, random);
      Indices order(count);
      std::iota(order.begin(), order.end(), 0);
      Indices best = order;
      while (std::next_permutation(order.begin(), order.end())) {
        if (match_cost(first, second, order) < match_cost(first, second, best)) best = order;
      }
      Vector prices = Vector::Zero(count);
      EXPECT_EQ(assigned(first, second, prices), best);
    }
  });
}

// By duality, a permutation is optimal when each point takes its cheapest partner at some prices.
TEST(Assignment, PricesCertifyTheOptimumFromAnyStart) {
  for_each_instruction_set([] {
    Random random(2, "assignment");
    for (const int count : {17, 64, 259}) {
      const Matrix first = random_matrix(count, 3, random);
      Matrix second = random_matrix(count, 3, random);
      second.topRows(5).setZero();
      Vector prices = random_matrix(count, 1, random);
      Indices match = assigned(first, second, prices);
      for (int i = 0; i < count; ++i) {
        const Vector costs = (second.rowwise() - first.row(i)).rowwise().squaredNorm() / 2 - prices;
        EXPECT_NEAR(costs[match[i]], costs.minCoeff(), 1e-4);
      }
      std::sort(match.begin(), match.end());
      EXPECT_EQ(std::adjacent_find(match.begin(), match.end()), match.end());
    }
  });
}

}  // namespace
}  // namespace morphvq
