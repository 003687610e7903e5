#include <array>

#include "kernels/network_arrays.hpp"
#include "kernels/network_reference.hpp"
#include "support/devices.hpp"
#include "support/random_arrays.hpp"

namespace morphvq::reference {
namespace {

using kernels::Device;

Vector rising_spectrum(int size, Random& random) {
  Vector values(size);
  for (int i = 0; i < size; ++i) values[i] = static_cast<float>(12 * (i + random.uniform()));
  return values;
}

TEST(MapSystems, EachRowSolvesItsOwnSystem) {
  for_each_device([](Device& device) {
    Random random(6, "map systems");
    for (const int size : {1, 5, 16, 33, 70, 256}) {
      const Vector values_1 = rising_spectrum(size, random);
      const Vector values_2 = rising_spectrum(size, random);
      const Matrix F = random_matrix(size, 2L * size, random) / std::sqrt(size);
      const Matrix gram = (wide(F) * wide(F).transpose()).cast<float>();
      const Matrix rows = random_matrix(size, size, random);
      DeviceArrays on(device);
      float* factors = on.scratch(kernels::map_factors_size(size));
      Matrix C = rows;
      device.network().factor_map_systems(
          {{size, on.input(values_1), on.input(values_2)}, on.input(gram), 0.7F, 0.02F}, factors);
      device.network().solve_map_systems(size, factors, on.updated(C));
      on.fetch();
      const MatrixD penalties = 0.7 * spectral_gaps(values_1, values_2).array().square() + 0.02;
      EXPECT_TRUE(agrees(rows, wide(C) * wide(gram) + penalties.cwiseProduct(wide(C))));
    }
  });
}

TEST(Multipliers, MatchTheirFormulaAndFiniteDifferences) {
  for_each_device([](Device& device) {
    Random random(7, "multipliers");
    // The last has more points than a GPU takes in one pass.
    for (const auto& [points, size, count] :
         {std::array{3, 1, 1}, {128, 16, 2}, {431, 70, 4}, {16411, 3, 2}}) {
      const Matrix projector = random_matrix(size, points, random);
      const Matrix basis = random_matrix(points, size, random);
      const Matrix f = random_matrix(points, 7, random);
      const Matrix d_M = random_matrix(Index{count} * size, size, random);
      const kernels::Multipliers layer{points, size, projector.data(), basis.data(), 7, 2, count};
      DeviceArrays on(device);
      kernels::Multipliers copy = layer;
      copy.projector = on.input(projector);
      copy.basis = on.input(basis);
      Matrix M;
      Matrix d_f = f;
      device.network().multipliers(copy, on.input(f), on.output(M, d_M.rows(), size));
      device.network().multipliers_backward(copy, on.input(d_M), on.updated(d_f));
      on.fetch();
      EXPECT_TRUE(agrees(M, multipliers(layer, wide(f))));
      EXPECT_TRUE(is_gradient(
          d_f - f, f, [&](const MatrixD& v) { return paired(d_M, multipliers(layer, v)); }));
    }
  });
}

TEST(SquaredError, MatchesItsFormulaAndFiniteDifferences) {
  for_each_device([](Device& device) {
    Random random(8, "squared error");
    for (const int size : {1, 4, 19, 70}) {
      const Matrix E = random_matrix(3L * size, size, random);
      const auto loss = [&](const MatrixD& v) {
        return 2 *
               (v - 0.5 * MatrixD::Identity(size, size).replicate(3, 1)).array().square().mean();
      };
      Matrix d_E = E;
      float sum = 1;
      DeviceArrays on(device);
      device.network().squared_error(3, size, 0.5F, on.updated(d_E), {2, on.updated(sum)});
      on.fetch();
      EXPECT_NEAR(sum, 1 + loss(wide(E)), 1e-5);
      EXPECT_TRUE(is_gradient(d_E, E, loss));
    }
  });
}

TEST(LaplacianLoss, MatchesItsFormulaAndFiniteDifferences) {
  for_each_device([](Device& device) {
    Random random(9, "laplacian loss");
    for (const int size : {2, 16, 35, 101}) {
      const Vector values_1 = rising_spectrum(size, random);
      const Vector values_2 = rising_spectrum(size, random);
      const double largest = std::max(values_1.maxCoeff(), values_2.maxCoeff());
      const auto loss = [&](const MatrixD& C) {
        const MatrixD commutator =
            C * values_1.cast<double>().asDiagonal() - values_2.cast<double>().asDiagonal() * C;
        return 30 * (commutator / largest).array().square().mean();
      };
      const Matrix C = random_matrix(size, size, random);
      Matrix d_C = C;
      float sum = 1;
      DeviceArrays on(device);
      device.network().laplacian_loss({size, on.input(values_1), on.input(values_2)}, on.input(C),
                                      on.updated(d_C), {30, on.updated(sum)});
      on.fetch();
      EXPECT_NEAR(sum, 1 + loss(wide(C)), 1e-5);
      EXPECT_TRUE(is_gradient(d_C - C, C, loss));
    }
  });
}

void check_teacher_loss(Device& device, int query_count, int key_count, int channels,
                        float sigma = 0.015F) {
  Random random(10, "teacher loss");
  const Matrix queries = random_matrix(query_count, channels, random).rowwise().normalized();
  const Matrix keys = random_matrix(key_count, channels, random).rowwise().normalized();
  Matrix query_latent = 0.05F * random_matrix(query_count, 3, random);
  // So far from every key that its plain Gaussian weights would all underflow.
  query_latent(0, 0) = 0.6F;
  const Matrix key_latent = 0.05F * random_matrix(key_count, 3, random);
  Matrix d_queries = queries;
  Matrix d_keys = keys;
  const kernels::TeacherLoss loss{{.points = query_count, .latent = query_latent.data()},
                                  {.points = key_count, .latent = key_latent.data()},
                                  channels,
                                  0.03F,
                                  sigma};
  DeviceArrays on(device);
  kernels::TeacherLoss copy = loss;
  copy.queries = {query_count, on.input(queries), on.input(query_latent), on.updated(d_queries)};
  copy.keys = {key_count, on.input(keys), on.input(key_latent), on.updated(d_keys)};
  float sum = 1;
  device.network().teacher_loss(copy, {2, on.updated(sum)});
  on.fetch();
  EXPECT_NEAR(sum, 1 + 2 * teacher_loss(loss, wide(queries), wide(keys)), 1e-5 * sum);
  EXPECT_TRUE(is_gradient(d_queries - queries, queries,
                          [&](const MatrixD& v) { return 2 * teacher_loss(loss, v, wide(keys)); }));
  EXPECT_TRUE(is_gradient(d_keys - keys, keys, [&](const MatrixD& v) {
    return 2 * teacher_loss(loss, wide(queries), v);
  }));
}

TEST(TeacherLoss, MatchesItsFormulaAndFiniteDifferences) {
  for_each_device([](Device& device) {
    check_teacher_loss(device, 3, 5, 2);
    check_teacher_loss(device, 50, 32, 16);
    check_teacher_loss(device, 233, 301, 121);
    check_teacher_loss(device, 65, 17, 256);
    // The narrowest target allowed: its exponents run to millions.
    check_teacher_loss(device, 70, 129, 3, 1e-4F);
  });
}

TEST(Adam, TakesTwoStepsWorkedByHand) {
  for_each_device([](Device& device) {
    Matrix parameters = Matrix::Ones(1, 19);
    Matrix mean = Matrix::Zero(1, 19);
    Matrix square = mean;
    const auto take = [&](int step, float slope) {
      Matrix gradient = Matrix::Constant(1, 19, slope);
      gradient(0, 0) = 0;
      DeviceArrays on(device);
      device.network().adam({19, on.input(gradient), on.updated(mean), on.updated(square),
                             on.updated(parameters), step, 0.1F});
      on.fetch();
      EXPECT_EQ(parameters(0, 0), 1);
    };
    // The first step is the rate, whatever the gradient's size.
    take(1, 2);
    EXPECT_TRUE(agrees(parameters.rightCols(18), MatrixD::Constant(1, 18, 0.9)));
    // mean = 0.9 · 0.2 − 0.1 and square = 0.999 · 0.004 + 0.001.
    take(2, -1);
    const double second = 0.1 * (0.08 / 0.19) / std::sqrt(0.004996 / 0.001999);
    EXPECT_TRUE(agrees(parameters.rightCols(18), MatrixD::Constant(1, 18, 0.9 - second)));
  });
}

TEST(AddScaled, MatchesItsFormula) {
  for_each_device([](Device& device) {
    Random random(11, "add scaled");
    for (const int size : {1, 37, 200'003}) {
      const Matrix x = random_matrix(1, size, random);
      Matrix y = random_matrix(1, size, random);
      const MatrixD expected = wide(y) - 3 * wide(x);
      DeviceArrays on(device);
      device.network().add_scaled(size, -3, on.input(x), on.updated(y));
      on.fetch();
      EXPECT_TRUE(agrees(y, expected));
    }
  });
}

}  // namespace
}  // namespace morphvq::reference
