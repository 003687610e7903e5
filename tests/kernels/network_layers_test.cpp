#include <array>
#include <numbers>

#include "kernels/network_arrays.hpp"
#include "kernels/network_convolution_case.hpp"
#include "support/devices.hpp"
#include "support/random_arrays.hpp"

namespace morphvq::reference {
namespace {

using kernels::Device;
using kernels::feature_planes;

void check_convolution(ConvolutionCase c) {
  const kernels::Neighbourhoods discs = c.discs.view();
  const MatrixD expected = convolve(discs, wide(c.x), wide(c.radial), wide(c.phase));
  for_each_device([&](Device& device) {
    c.run(device);
    EXPECT_TRUE(agrees(c.y, expected));
    EXPECT_TRUE(agrees(c.y_plus_residual, expected + wide(c.d_y)));
    EXPECT_TRUE(is_gradient(c.d_x, c.x, [&](const MatrixD& x) {
      return paired(c.d_y, convolve(discs, x, wide(c.radial), wide(c.phase)));
    }));
    EXPECT_TRUE(is_gradient(c.d_radial, c.radial, [&](const MatrixD& radial) {
      return paired(c.d_y, convolve(discs, wide(c.x), radial, wide(c.phase)));
    }));
    EXPECT_TRUE(is_gradient(c.d_phase, c.phase, [&](const MatrixD& phase) {
      return paired(c.d_y, convolve(discs, wide(c.x), wide(c.radial), phase));
    }));
  });
}

TEST(Convolution, ReferenceGivesAnEdgeWorkedByHand) {
  // Point 1 lies on ring 1 of point 0, at θ = π/2, with φ = π and half of the disc's area.
  const Indices starts{0, 0, 1, 1, 1, 1, 1};
  const std::uint32_t link = 1U << kernels::fraction_bits;
  const std::uint32_t angles = 0x4000'8000;
  const std::array halves{0.5F, 0.5F};
  const std::array ones{1.0F, 1.0F};
  MatrixD x = MatrixD::Zero(8, 1);
  x(4, 0) = 2;
  x(6, 0) = 6;
  const MatrixD y = convolve({2, 1, starts.data(), &link, &angles, ones.data(), halves.data()}, x,
                             MatrixD::Ones(16, 1), MatrixD::Zero(4, 1));
  // y[0] = (2 + exp(i(π − π/2)) 6) / 2 and y[1] = (exp(iπ/2) 2 + exp(iπ) 6) / 2.
  EXPECT_TRUE(agrees(Matrix{{1}, {3}, {-3}, {1}}, y.topRows(4)));
}

TEST(Convolution, MatchesItsFormulaAndFiniteDifferences) {
  check_convolution({1, 0, 1});
  check_convolution({53, 200, 16});
  check_convolution({19, 40, 24});
  check_convolution({21, 60, 37});
  check_convolution({7, 5, 70});
  // One disc longer than a decoded run, and enough edges for several chunks.
  check_convolution({301, 12000, 3});
}

TEST(Convolution, MatchesItsFormulaAtTheLargestWidth) {
  ConvolutionCase c(3, 0, 256);
  const MatrixD expected = convolve(c.discs.view(), wide(c.x), wide(c.radial), wide(c.phase));
  for_each_device([&](Device& device) {
    c.run(device);
    EXPECT_TRUE(agrees(c.y, expected));
    // The layer is linear in x and in its radial profiles, so each pairing is d_y · y.
    const double tolerance = 1e-5 * c.d_y.norm() * expected.norm();
    EXPECT_NEAR(paired(c.d_x, wide(c.x)), paired(c.d_y, expected), tolerance);
    EXPECT_NEAR(paired(c.d_radial, wide(c.radial)), paired(c.d_y, expected), tolerance);
  });
}

TEST(Convolution, TakesManyPointsInSeveralPasses) {
  constexpr int copies = 1500;
  ConvolutionCase one(11, 6, 1);
  ConvolutionCase many = one;
  many.discs = one.discs.repeated(copies);
  many.x = one.x.replicate(copies, 1);
  many.d_y = one.d_y.replicate(copies, 1);
  many.residual = one.residual.replicate(copies, 1);
  for_each_device([&](Device& device) {
    one.run(device);
    many.run(device);
    EXPECT_TRUE(agrees(many.y, wide(one.y).replicate(copies, 1)));
    EXPECT_TRUE(agrees(many.d_x, wide(one.d_x).replicate(copies, 1)));
    EXPECT_TRUE(agrees(many.d_radial, copies * wide(one.d_radial), 1e-4));
  });
}

void check_nonlinearity(Device& device, int points, int channels) {
  Random random(2, "nonlinearity");
  Matrix x = random_features(points, channels, random);
  x.topRows(2).setZero();
  const Matrix bias = random_matrix(2, channels, random);
  const Matrix d_y = random_features(points, channels, random);
  DeviceArrays on(device);
  const kernels::Nonlinearity layer{points, channels, on.input(bias)};
  Matrix y;
  Matrix d_x = d_y;
  Matrix d_bias = bias;
  device.network().rectify(layer, on.input(x), on.output(y, x.rows(), channels));
  device.network().rectify_backward(layer, on.input(x), on.updated(d_x), on.updated(d_bias));
  on.fetch();
  EXPECT_TRUE(agrees(y, rectify(wide(x), wide(bias))));
  EXPECT_TRUE(
      is_gradient(d_x, x, [&](const MatrixD& v) { return paired(d_y, rectify(v, wide(bias))); }));
  EXPECT_TRUE(is_gradient(d_bias - bias, bias,
                          [&](const MatrixD& b) { return paired(d_y, rectify(wide(x), b)); }));
}

TEST(Nonlinearity, MatchesItsFormulaAndFiniteDifferences) {
  for_each_device([](Device& device) {
    check_nonlinearity(device, 3, 1);
    check_nonlinearity(device, 17, 32);
    check_nonlinearity(device, 129, 256);
    check_nonlinearity(device, 2203, 23);
  });
}

TEST(Transport, MatchesItsFormula) {
  for_each_device([](Device& device) {
    Random random(3, "transport");
    constexpr int points = 11;
    constexpr int sources = 7;
    Indices starts{0};
    std::vector<kernels::TransportLink> links;
    for (int point = 0; point < points; ++point) {
      for (const int source : random.distinct(point % 4, sources)) {
        const auto angle = static_cast<float>(random.uniform(0, 2 * std::numbers::pi));
        links.push_back(
            {source, std::cos(angle), std::sin(angle), static_cast<float>(random.uniform())});
      }
      starts.push_back(static_cast<int>(links.size()));
    }
    for (const int channels : {1, 16, 27, 256}) {
      const Matrix x = random_features(sources, channels, random);
      DeviceArrays on(device);
      Matrix y;
      float* result = on.output(y, Index{points} * feature_planes, channels);
      kernels::Transport layer{points, on.input(starts), on.input(links), channels, true};
      device.network().transport(layer, on.input(x), nullptr, result);
      on.fetch();
      const MatrixD mean =
          transport({points, starts.data(), links.data(), channels, true}, wide(x));
      EXPECT_TRUE(agrees(y, mean));
      layer.averaged = false;
      device.network().transport(layer, on.input(x), result, result);
      on.fetch();
      EXPECT_TRUE(agrees(
          y, mean + transport({points, starts.data(), links.data(), channels, false}, wide(x))));
    }
  });
}

void check_head(Device& device, int points, int channels, int outputs) {
  Random random(4, "head");
  const Matrix x = random_features(points, channels, random);
  const Matrix W = random_matrix(channels, outputs, random) / std::sqrt(channels);
  const Matrix bias = random_matrix(2, outputs, random);
  const Matrix d_f = random_matrix(points, outputs, random);
  DeviceArrays on(device);
  const kernels::Head layer{points, channels, outputs, on.input(W), on.input(bias)};
  Matrix f;
  Matrix d_x;
  Matrix d_W = W;
  Matrix d_bias = bias;
  device.network().head(layer, on.input(x), on.output(f, points, outputs));
  device.network().head_backward(layer, on.input(x), on.input(d_f),
                                 on.output(d_x, x.rows(), channels), on.updated(d_W),
                                 on.updated(d_bias));
  on.fetch();
  EXPECT_TRUE(agrees(f, head(wide(x), wide(W), wide(bias))));
  EXPECT_TRUE(is_gradient(
      d_x, x, [&](const MatrixD& v) { return paired(d_f, head(v, wide(W), wide(bias))); }));
  EXPECT_TRUE(is_gradient(
      d_W - W, W, [&](const MatrixD& v) { return paired(d_f, head(wide(x), v, wide(bias))); }));
  EXPECT_TRUE(is_gradient(d_bias - bias, bias, [&](const MatrixD& v) {
    return paired(d_f, head(wide(x), wide(W), v));
  }));
}

TEST(Head, MatchesItsFormulaAndFiniteDifferences) {
  for_each_device([](Device& device) {
    check_head(device, 2, 1, 3);
    check_head(device, 29, 16, 32);
    check_head(device, 401, 19, 300);
    check_head(device, 33, 250, 35);
    check_head(device, 5, 33, 2048);
    // More points than a GPU takes in one pass.
    check_head(device, 16411, 2, 1);
  });
}

TEST(NormaliseRows, MatchesItsFormulaAndFiniteDifferences) {
  for_each_device([](Device& device) {
    Random random(5, "rows");
    for (const auto& [rows, columns] : {std::array{2, 3}, {5, 16}, {701, 300}, {9, 2048}}) {
      Matrix x = random_matrix(rows, columns, random);
      x.row(1).setZero();
      Matrix d_y = random_matrix(rows, columns, random);
      d_y.row(1) *= 1e-3F;
      Matrix y = x;
      Matrix d_x = d_y;
      DeviceArrays on(device);
      float* unit_rows = on.updated(y);
      float* inverse_lengths = on.scratch(rows);
      device.network().normalise_rows(rows, columns, unit_rows, inverse_lengths);
      device.network().normalise_rows_backward(rows, columns, unit_rows, inverse_lengths,
                                               on.updated(d_x));
      on.fetch();
      EXPECT_TRUE(agrees(y, normalise_rows(wide(x))));
      EXPECT_TRUE(
          is_gradient(d_x, x, [&](const MatrixD& v) { return paired(d_y, normalise_rows(v)); }));
    }
  });
}

}  // namespace
}  // namespace morphvq::reference
