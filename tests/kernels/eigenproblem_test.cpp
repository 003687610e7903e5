#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "support/devices.hpp"

namespace morphvq {
namespace {

TEST(DenseEigenproblem, FindsTheModesOfAString) {
  // The second difference has eigenvalues 2 − 2 cos θ and eigenvectors sin(i θ), θ = j π / (n + 1).
  for_each_device([](kernels::Device& device) {
    for (const std::size_t n : {1, 2, 37}) {
      std::vector<double> matrix(n * n, 0);
      for (std::size_t j = 0; j < n; ++j) {
        matrix[j * n + j] = 2;
        if (j + 1 < n) matrix[j * n + j + 1] = -1;  // The lower triangle alone.
      }
      std::vector<double> values(n);
      ASSERT_TRUE(device.symmetric_eigen(matrix, values));
      for (std::size_t j = 0; j < n; ++j) {
        const double angle = (j + 1.0) * std::numbers::pi / (n + 1.0);
        EXPECT_NEAR(values[j], 2 - 2 * std::cos(angle), 1e-12);
        const double scale = std::copysign(std::sqrt(2 / (n + 1.0)), matrix[j * n]);
        for (std::size_t i = 0; i < n; ++i) {
          ASSERT_NEAR(matrix[j * n + i], scale * std::sin((i + 1.0) * angle), 1e-10);
        }
      }
    }
  });
}

TEST(DenseEigenproblem, RefusesAMatrixThatIsNotFinite) {
  for_each_device([](kernels::Device& device) {
    std::vector<double> matrix{1, std::numeric_limits<double>::quiet_NaN(), 0, 1};
    std::vector<double> values(2);
    EXPECT_FALSE(device.symmetric_eigen(matrix, values));
  });
}

}  // namespace
}  // namespace morphvq
