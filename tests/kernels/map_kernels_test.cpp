#include "kernels/map_kernels.hpp"

#include <gtest/gtest.h>

#include "kernels/cpu/cpu_device.hpp"
#include "support/instruction_sets.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

/// The search may pick any point whose distance ties with the least to within rounding.
void expect_nearest(const Matrix& from, const Matrix& to, const Indices& nearest) {
  for (Index i = 0; i < from.rows(); ++i) {
    ASSERT_TRUE(nearest[i] >= 0 && nearest[i] < to.rows());
    const Vector distances = (to.rowwise() - from.row(i)).rowwise().squaredNorm();
    ASSERT_LE(distances[nearest[i]], 1.0001F * distances.minCoeff() + 1e-5F) << "point " << i;
  }
}

void check_nearest(const Matrix& first, const Matrix& second) {
  Indices in_second(first.rows(), -1);
  Indices in_first(second.rows(), -1);
  const kernels::NearestSearch search{{first.data(), static_cast<int>(first.rows())},
                                      {second.data(), static_cast<int>(second.rows())},
                                      static_cast<int>(first.cols()),
                                      in_second.data(),
                                      in_first.data()};
  kernels::cpu_device().maps().nearest_neighbours({&search, 1});
  expect_nearest(first, second, in_second);
  expect_nearest(second, first, in_first);
}

TEST(NearestNeighbours, AgreeWithBruteForceInBothDirections) {
  for_each_instruction_set([] {
    Random random(1, "nearest");
    for (const auto& [first, second, dimensions] :
         {std::array{1, 1, 1}, {5, 67, 3}, {259, 130, 7}, {33, 4200, 4}, {700, 9, 73}}) {
      check_nearest(random_matrix(first, dimensions, random),
                    random_matrix(second, dimensions, random));
    }
  });
}

TEST(NearestNeighbours, FindCoincidentPoints) {
  for_each_instruction_set([] {
    Random random(2, "nearest");
    const Matrix cloud = random_matrix(300, 23, random);
    check_nearest(cloud, cloud.colwise().reverse());
  });
}

TEST(PullBack, IsTheProjectorTimesTheGatheredBasis) {
  for_each_instruction_set([] {
    Random random(1, "pull back");
    const Matrix basis_1 = random_matrix(40, 21, random);
    const Matrix projector_2 = random_matrix(13, 301, random);
    const Matrix stored_transposed = projector_2.transpose();
    Indices p2p_21(301);
    for (int& row : p2p_21) row = random.below(40);
    const Matrix expected = projector_2 * basis_1(p2p_21, Eigen::seqN(0, 19));
    for (const kernels::Operand& projector :
         {kernels::Operand{projector_2.data(), 301}, {stored_transposed.data(), 13, true}}) {
      Matrix fmap_12(13, 19);
      const kernels::PullBack map{projector, {basis_1.data(), 21}, p2p_21.data(), 301, 19,
                                  13,        fmap_12.data()};
      kernels::cpu_device().maps().pull_back({&map, 1});
      EXPECT_TRUE(fmap_12.isApprox(expected, 1e-5F));
    }
  });
}

TEST(BlockProduct, AgreesWithTheAssembledMatrix) {
  for_each_instruction_set([] {
    Random random(1, "block product");
    const Matrix stored = random_matrix(14, 7, random);
    const Matrix in = random_matrix(21, 5, random);
    const Indices row_starts{0, 2, 2, 3};
    const std::vector<kernels::MatrixBlock> blocks{{0, 1, false}, {2, 0, false}, {0, 0, true}};
    Matrix W = Matrix::Zero(21, 21);
    W.block(0, 0, 7, 7) = stored.bottomRows(7);
    W.block(0, 14, 7, 7) = stored.topRows(7);
    W.block(14, 0, 7, 7) = stored.topRows(7).transpose();
    Matrix out = Matrix::Ones(21, 5);
    kernels::cpu_device().maps().block_product(
        {3, 7, 5, row_starts.data(), blocks.data(), stored.data(), in.data(), out.data()});
    EXPECT_TRUE(out.isApprox(W * in, 1e-5F));
  });
}

}  // namespace
}  // namespace morphvq
