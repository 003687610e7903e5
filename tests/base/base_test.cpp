#include <gtest/gtest.h>

#include <Eigen/LU>
#include <algorithm>
#include <numeric>

#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

TEST(Random, StreamsFollowFromSeedPurposeAndItem) {
  const auto first_draw = [](std::uint64_t seed, const char* purpose, std::uint64_t item) {
    return Random(seed, purpose, item).bits();
  };
  EXPECT_EQ(first_draw(1, "a", 2), first_draw(1, "a", 2));
  EXPECT_NE(first_draw(1, "a", 2), first_draw(2, "a", 2));
  EXPECT_NE(first_draw(1, "a", 2), first_draw(1, "b", 2));
  EXPECT_NE(first_draw(1, "a", 2), first_draw(1, "a", 3));
}

TEST(Random, NormalDrawsHaveMeanZeroAndVarianceOne) {
  Random random(1, "moments");
  const Matrix draws = random_matrix(200, 200, random);
  // Four standard errors of 40,000 draws.
  EXPECT_NEAR(draws.mean(), 0, 0.02);
  EXPECT_NEAR(draws.array().square().mean(), 1, 0.03);
}

TEST(Random, DistinctDrawsOfEverythingAreAPermutation) {
  Random random(1, "distinct");
  const Indices drawn = random.distinct(50, 50);
  Indices all(50);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_NE(drawn, all);
  EXPECT_TRUE(std::is_permutation(drawn.begin(), drawn.end(), all.begin()));
}

TEST(Dense, ProductsOfBlocksAgreeWithEigen) {
  Random random(1, "products");
  const Matrix A = random_matrix(19, 23, random);
  const Matrix B = random_matrix(23, 31, random);
  EXPECT_TRUE(product(A.leftCols(7), B.topRows(7)).isApprox(A.leftCols(7) * B.topRows(7)));
  EXPECT_TRUE(transposed_product(A, B.topRows(19)).isApprox(A.transpose() * B.topRows(19)));
  EXPECT_TRUE(product_transposed(A, B.rightCols(23)).isApprox(A * B.rightCols(23).transpose()));
}

TEST(Dense, DecompositionsReproduceTheMatrix) {
  Random random(1, "decompositions");
  const MatrixD A = random_matrix(9, 14, random).cast<double>();
  const MatrixD G = row_gram(A);
  EXPECT_TRUE(G.isApprox(A * A.transpose()));
  const SymmetricEigen eigen = symmetric_eigen(G);
  EXPECT_TRUE(std::is_sorted(eigen.values.begin(), eigen.values.end()));
  EXPECT_TRUE(G.isApprox(eigen.vectors * eigen.values.asDiagonal() * eigen.vectors.transpose()));
  const MatrixD R = whitening(G);
  EXPECT_TRUE((R.transpose() * G * R).isIdentity(1e-9));
  EXPECT_TRUE(A.isApprox(G * solve_positive_definite(G, A)));
  EXPECT_THROW(static_cast<void>(solve_positive_definite(-G, A)), std::runtime_error);
}

TEST(Dense, NearestRotationNeverReflects) {
  const Eigen::Matrix3d M = Eigen::Vector3d(3, 2, -1).asDiagonal();
  EXPECT_TRUE(nearest_rotation(M).isIdentity(1e-12));
  EXPECT_NEAR(nearest_orthogonal(M).determinant(), -1, 1e-12);
}

}  // namespace
}  // namespace morphvq
