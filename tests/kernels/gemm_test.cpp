#include <gtest/gtest.h>

#include "kernels/buffer.hpp"
#include "support/devices.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

/// Operands are blocks of wider matrices, so that a wrong stride or a stray store shows.
void check_gemm(kernels::Device& device, int rows, int columns, int depth, unsigned variant,
                Random& random) {
  const bool flip_a = (variant & 1U) != 0;
  const bool flip_b = (variant & 2U) != 0;
  const bool accumulate = (variant & 4U) != 0;
  const Matrix A = random_matrix(flip_a ? depth : rows, (flip_a ? rows : depth) + 3, random);
  const Matrix B = random_matrix(flip_b ? columns : depth, (flip_b ? depth : columns) + 16, random);
  Matrix C = random_matrix(rows, columns + 2, random);
  Matrix expected = C;
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      double sum = accumulate ? C(i, j) : 0;
      for (int k = 0; k < depth; ++k) {
        sum += (flip_a ? A(k, i) : A(i, k)) * (flip_b ? B(j, k) : B(k, j));
      }
      expected(i, j) = static_cast<float>(sum);
    }
  }
  const auto a = kernels::Buffer<float>::from(device, A);
  const auto b = kernels::Buffer<float>::from(device, B);
  auto c = kernels::Buffer<float>::from(device, C);
  device.gemm({.rows = rows,
               .columns = columns,
               .depth = depth,
               .a = {a.data(), static_cast<int>(A.cols()), flip_a},
               .b = {b.data(), static_cast<int>(B.cols()), flip_b},
               .c = c.data(),
               .c_stride = columns + 2,
               .accumulate = accumulate});
  c.download(C);
  // Sums of up to 300 terms of size 1, in single precision.
  EXPECT_TRUE(((C - expected).array().abs() < 2e-4F).all())
      << rows << " x " << columns << " x " << depth << ", variant " << variant;
}

TEST(Gemm, AgreesWithThePlainLoopOnAwkwardSizes) {
  for_each_device([](kernels::Device& device) {
    Random random(1, "gemm");
    for (const auto& [rows, columns, depth] : {std::array{1, 1, 1},
                                               {7, 3, 0},
                                               {13, 17, 5},
                                               {70, 70, 70},
                                               {9, 48, 300},
                                               {64, 64, 129},
                                               {401, 131, 90}}) {
      for (unsigned variant = 0; variant < 8; ++variant) {
        check_gemm(device, rows, columns, depth, variant, random);
      }
    }
  });
}

}  // namespace
}  // namespace morphvq
