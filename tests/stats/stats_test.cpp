#include <gtest/gtest.h>

#include "morphvq/stats/pca.hpp"
#include "morphvq/stats/procrustes.hpp"
#include "support/distances.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

TEST(Pca, KeepsEveryDistanceForWideAndTallData) {
  Random random(1, "pca");
  for (const auto& [rows, columns] : {std::pair{6, 40}, {40, 6}}) {
    const MatrixD data = random_matrix(rows, columns, random).cast<double>().array() + 5;
    const PrincipalComponents pca = principal_components(data);
    EXPECT_EQ(pca.scores.cols(), std::min(rows - 1, columns));
    EXPECT_TRUE(pair_distances(pca.scores).isApprox(pair_distances(data), 1e-10));
    const MatrixD covariance = pca.scores.transpose() * pca.scores / (rows - 1);
    EXPECT_TRUE(covariance.isApprox(MatrixD(pca.variances.asDiagonal()), 1e-10));
  }
}

TEST(Pca, FindsAPlantedAxis) {
  const MatrixD data{{0, 0}, {3, 4}, {12, 16}};
  const PrincipalComponents pca = principal_components(data);
  EXPECT_TRUE(pca.scores.col(0).isApprox(Eigen::Vector3d(-25, -10, 35) / 3));
  EXPECT_NEAR(pca.variances[1], 0, 1e-10);
}

TEST(Pca, JoinedVariablesHaveEqualTotalVariance) {
  Random random(1, "join");
  const MatrixD joined =
      join_at_equal_variance(principal_components(1e3 * random_matrix(9, 2, random).cast<double>()),
                             principal_components(random_matrix(9, 5, random).cast<double>()));
  EXPECT_NEAR(principal_components(joined.leftCols(2)).variances.sum(), 1, 1e-10);
  EXPECT_NEAR(principal_components(joined.rightCols(5)).variances.sum(), 1, 1e-10);
}

TEST(Procrustes, RemovesPositionSizeAndRotationButNotHand) {
  Random random(1, "procrustes");
  const Points shape = random_matrix(8, 3, random).cast<double>();
  MatrixD configurations(4, 24);
  for (int i = 0; i < 4; ++i) {
    const double size = i < 3 ? i + 1 : -1;
    const Points moved = (size * shape * random_rotation(random)).array() + i;
    configurations.row(i) = moved.reshaped<Eigen::RowMajor>();
  }
  const MatrixD aligned = procrustes_coordinates(configurations);
  EXPECT_TRUE(aligned.rowwise().norm().isOnes(1e-12));
  EXPECT_LT(pair_distances(aligned.topRows(3)).maxCoeff(), 1e-9);
  EXPECT_GT((aligned.row(3) - aligned.row(0)).norm(), 0.3);
}

}  // namespace
}  // namespace morphvq
