#include "kernels/map_kernels.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "kernels/buffer.hpp"
#include "support/devices.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

using kernels::Buffer;
using kernels::Device;

Matrix matrix_of(const Buffer<float>& values, Index columns) {
  Matrix M(static_cast<Index>(values.size()) / columns, columns);
  values.download(M);
  return M;
}

struct Neighbours {
  Indices in_second;
  Indices in_first;
};
using CloudNumbers = std::vector<std::array<int, 2>>;

/// One batch, over pairs of the clouds.
std::vector<Neighbours> search(Device& device, const std::vector<Matrix>& clouds,
                               const CloudNumbers& pairs) {
  std::vector<Buffer<float>> points;
  points.reserve(clouds.size());
  for (const Matrix& cloud : clouds) points.push_back(Buffer<float>::from(device, cloud));
  std::vector<Buffer<int>> outputs;
  std::vector<kernels::NearestSearch> batch;
  for (const auto [first, second] : pairs) {
    const auto first_count = static_cast<int>(clouds[first].rows());
    const auto second_count = static_cast<int>(clouds[second].rows());
    batch.push_back({{points[first].data(), first_count},
                     {points[second].data(), second_count},
                     static_cast<int>(clouds[first].cols()),
                     outputs.emplace_back(device, first_count).data(),
                     outputs.emplace_back(device, second_count).data()});
  }
  device.maps().nearest_neighbours(batch);
  std::vector<Neighbours> found;
  for (std::size_t i = 0; i < outputs.size(); i += 2) {
    found.push_back({Indices(outputs[i].size()), Indices(outputs[i + 1].size())});
    outputs[i].download(found.back().in_second);
    outputs[i + 1].download(found.back().in_first);
  }
  return found;
}

/// The search may pick any point whose distance ties with the least to within rounding.
void expect_nearest(const Matrix& from, const Matrix& to, const Indices& nearest) {
  for (Index i = 0; i < from.rows(); ++i) {
    ASSERT_TRUE(nearest[i] >= 0 && nearest[i] < to.rows());
    const Vector distances = (to.rowwise() - from.row(i)).rowwise().squaredNorm();
    ASSERT_LE(distances[nearest[i]], 1.0001F * distances.minCoeff() + 1e-5F) << "point " << i;
  }
}

void check_nearest(Device& device, const std::vector<Matrix>& clouds, const CloudNumbers& pairs) {
  const std::vector<Neighbours> found = search(device, clouds, pairs);
  for (std::size_t e = 0; e < pairs.size(); ++e) {
    SCOPED_TRACE(e);
    expect_nearest(clouds[pairs[e][0]], clouds[pairs[e][1]], found[e].in_second);
    expect_nearest(clouds[pairs[e][1]], clouds[pairs[e][0]], found[e].in_first);
  }
}

TEST(NearestNeighbours, AgreeWithBruteForceInBothDirections) {
  for_each_device([](Device& device) {
    Random random(1, "nearest");
    for (const auto& [first, second, dimensions] : {std::array{1, 1, 1},
                                                    {5, 67, 3},
                                                    {259, 130, 7},
                                                    {33, 4200, 4},
                                                    {4200, 13, 8},
                                                    {700, 9, 73},
                                                    {128, 256, 131}}) {
      const Matrix first_cloud = random_matrix(first, dimensions, random);
      check_nearest(device, {first_cloud, random_matrix(second, dimensions, random)}, {{0, 1}});
    }
  });
}

TEST(NearestNeighbours, TakeBatchesOfUnequalPairsThatShareClouds) {
  for_each_device([](Device& device) {
    Random random(1, "batch");
    const std::vector<Matrix> clouds{random_matrix(13, 17, random), random_matrix(300, 17, random),
                                     random_matrix(129, 17, random), random_matrix(40, 3, random),
                                     random_matrix(150, 3, random)};
    check_nearest(device, clouds, {{0, 1}, {3, 4}, {1, 2}, {2, 0}, {2, 2}});
    check_nearest(device, clouds, {});
  });
}

TEST(NearestNeighbours, LookFarWhenLaterCoordinatesOutweighTheFirst) {
  for_each_device([](Device& device) {
    Random random(1, "surfaces");
    // On spheres most of a cloud can be ruled out, except for the few points that stand apart.
    const auto sphere = [&](int points, float centre) {
      Matrix cloud = 0.02F * random_matrix(points, 6, random);
      cloud.leftCols(3) = random_matrix(points, 3, random).rowwise().normalized();
      cloud.col(0).array() += centre;
      for (int i = 0; i < points; i += 97) cloud(i, 5) = 3;
      return cloud;
    };
    check_nearest(device, {sphere(1500, 0), sphere(700, 0.05F), sphere(300, 3)}, {{0, 1}, {2, 0}});
  });
}

TEST(NearestNeighbours, GiveUpNoTileTooSoonOnASurfaceInManyDimensions) {
  for_each_device([](Device& device) {
    Random random(5, "nearest");
    const Matrix waves = random_matrix(2, 45, random) * Vector::LinSpaced(45, 0.3F, 2).asDiagonal();
    const auto surface = [&](int points, float noise) -> Matrix {
      return Matrix((random_matrix(points, 2, random) * waves).array().sin()) +
             noise * random_matrix(points, waves.cols(), random);
    };
    check_nearest(device, {surface(500, 0.02F), surface(330, 0.02F), surface(200, 0.3F)},
                  {{0, 1}, {2, 0}});
  });
}

TEST(NearestNeighbours, GiveValidIndicesForPointsThatAreNotFinite) {
  for_each_device([](Device& device) {
    Random random(1, "not finite");
    Matrix spoiled = random_matrix(150, 3, random);
    spoiled(7, 0) = std::numeric_limits<float>::infinity();
    spoiled(90, 1) = -std::numeric_limits<float>::infinity();
    spoiled(31, 2) = std::numeric_limits<float>::quiet_NaN();
    const std::vector<Matrix> clouds{spoiled, Matrix::Constant(150, 3, spoiled(31, 2))};
    for (const Neighbours& found : search(device, clouds, {{0, 0}, {0, 1}, {1, 0}})) {
      for (const int index : found.in_second) ASSERT_TRUE(index >= 0 && index < 150);
      for (const int index : found.in_first) ASSERT_TRUE(index >= 0 && index < 150);
    }
  });
}

TEST(NearestNeighbours, FindCoincidentPoints) {
  for_each_device([](Device& device) {
    Random random(2, "nearest");
    const Matrix cloud = random_matrix(300, 23, random);
    check_nearest(device, {cloud, cloud.colwise().reverse()}, {{0, 1}});
  });
}

TEST(NearestNeighbours, PreferTheFirstOfEqualPoints) {
  for_each_device([](Device& device) {
    Random random(3, "nearest");
    const Matrix first = random_matrix(71, 5, random);
    const Matrix second = random_matrix(53, 5, random);
    const Neighbours once = search(device, {first, second}, {{0, 1}}).front();
    const Neighbours copies =
        search(device, {first.replicate(5, 1), second.replicate(6, 1)}, {{0, 1}}).front();
    for (int i = 0; i < 5 * 71; ++i) ASSERT_EQ(copies.in_second[i], once.in_second[i % 71]);
    for (int j = 0; j < 6 * 53; ++j) ASSERT_EQ(copies.in_first[j], once.in_first[j % 53]);
  });
}

TEST(PullBack, IsTheProjectorTimesTheGatheredBasis) {
  for_each_device([](Device& device) {
    Random random(1, "pull back");
    for (const auto& [size_1, size_2, points] :
         {std::array{19, 13, 301}, {40, 47, 16}, {64, 50, 5}, {70, 70, 130}, {83, 101, 33}}) {
      const Matrix basis_1 = random_matrix(40, size_1 + 2, random);
      const Matrix projector_2 = random_matrix(size_2, points, random);
      Indices p2p_21(points);
      for (int& row : p2p_21) row = random.below(40);
      const Matrix expected = projector_2 * basis_1(p2p_21, Eigen::seqN(0, size_1));

      const auto basis = Buffer<float>::from(device, basis_1);
      const auto projector = Buffer<float>::from(device, projector_2);
      const auto transposed = Buffer<float>::from(device, Matrix(projector_2.transpose()));
      const auto p2p = Buffer<int>::from(device, p2p_21);
      Buffer<float> whole(device, expected.size());
      Buffer<float> corner(device, 9 * 11);
      const kernels::Operand rows{basis.data(), size_1 + 2};
      const std::vector<kernels::PullBack> batch{
          {{transposed.data(), size_2, true}, rows, p2p.data(), points, 11, 9, corner.data()},
          {{projector.data(), points}, rows, p2p.data(), points, size_1, size_2, whole.data()}};
      device.maps().pull_back(batch);
      EXPECT_TRUE(matrix_of(whole, size_1).isApprox(expected, 1e-5F)) << size_1;
      EXPECT_TRUE(matrix_of(corner, 11).isApprox(expected.topLeftCorner(9, 11), 1e-5F)) << size_1;
    }
  });
}

TEST(BlockProduct, AgreesWithTheAssembledMatrix) {
  constexpr int block_columns = 19;
  // A long row, an empty one and a short one.
  const Indices row_starts{0, block_columns, block_columns, block_columns + 1};
  std::vector<kernels::MatrixBlock> blocks;
  for (int i = 0; i <= block_columns; ++i) blocks.push_back({i % block_columns, i % 3, i % 2 == 1});
  for_each_device([&](Device& device) {
    Random random(1, "block product");
    for (const auto& [size, vectors] : {std::array{7, 5}, {33, 37}}) {
      const Matrix stored = random_matrix(3 * size, size, random);
      const Matrix in = random_matrix(block_columns * size, vectors, random);
      Matrix W = Matrix::Zero(3 * size, in.rows());
      for (int row = 0; row < 3; ++row) {
        for (int i = row_starts[row]; i < row_starts[row + 1]; ++i) {
          Matrix block = stored.middleRows(blocks[i].stored * size, size);
          if (blocks[i].transposed) block.transposeInPlace();
          W.block(row * size, blocks[i].column * size, size, size) = block;
        }
      }
      auto out = Buffer<float>::from(device, Matrix::Ones(3 * size, vectors).eval());
      device.maps().block_product({3, size, vectors, Buffer<int>::from(device, row_starts).data(),
                                   Buffer<kernels::MatrixBlock>::from(device, blocks).data(),
                                   Buffer<float>::from(device, stored).data(),
                                   Buffer<float>::from(device, in).data(), out.data()});
      EXPECT_TRUE(matrix_of(out, vectors).isApprox(W * in, 1e-5F)) << size;
    }
  });
}

MatrixD inner_product(Device& device, const Matrix& A, const Matrix& B, int panel_rows) {
  MatrixD product(A.cols(), A.cols());
  Buffer<double> out(device, product.size());
  device.maps().inner_product({static_cast<int>(A.rows()) / panel_rows, panel_rows,
                               static_cast<int>(A.cols()), Buffer<float>::from(device, A).data(),
                               Buffer<float>::from(device, B).data(), out.data()});
  out.download(product);
  return product;
}

TEST(InnerProduct, SumsPanelsInDoublePrecision) {
  for_each_device([](Device& device) {
    Random random(1, "inner product");
    const Matrix A = random_matrix(5 * 21, 35, random);
    const Matrix B = random_matrix(5 * 21, 35, random);
    EXPECT_TRUE(inner_product(device, A, B, 21).cast<float>().isApprox(A.transpose() * B, 1e-5F));
    EXPECT_TRUE(inner_product(device, Matrix(0, 3), Matrix(0, 3), 21).isZero(0));
    const Matrix uneven{{16384}, {1}, {1}};  // 2²⁸ + 2 is not a float.
    EXPECT_EQ(inner_product(device, uneven, uneven, 1)(0, 0), 268435458.0);
  });
}

TEST(ShiftedStep, FollowsItsFormulaInPlace) {
  for_each_device([](Device& device) {
    Random random(1, "step");
    const Matrix image = random_matrix(45, 13, random);
    const Matrix current = random_matrix(45, 13, random);
    const Matrix previous = random_matrix(45, 13, random);
    const Vector shifts = random_matrix(13, 1, random);
    const Matrix first_step = 0.7F * (image - current * shifts.asDiagonal());
    for (const bool first : {true, false}) {
      auto next = Buffer<float>::from(device, image);
      const auto before = Buffer<float>::from(device, previous);
      device.maps().shifted_step({45, 13, 0.7F, Buffer<float>::from(device, shifts).data(),
                                  next.data(), Buffer<float>::from(device, current).data(),
                                  first ? nullptr : before.data(), next.data()});
      EXPECT_TRUE(matrix_of(next, 13).isApprox(first ? first_step : first_step - previous, 1e-6F));
    }
  });
}

}  // namespace
}  // namespace morphvq
