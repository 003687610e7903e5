#include <gtest/gtest.h>

#include <functional>

#include "hsn/blobs.hpp"
#include "kernels/cpu/cpu_device.hpp"
#include "morphvq/hsn/descriptors.hpp"
#include "morphvq/hsn/group_gradient.hpp"
#include "morphvq/hsn/losses.hpp"
#include "morphvq/hsn/map_layer.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

using kernels::cpu_device;

/// A host matrix and its gradient. The CPU's memory is the host's, so they serve as a Variable.
struct HostVariable {
  HostVariable(Index rows, Index columns, Random& random)
      : value(random_matrix(rows, columns, random) / std::sqrt(columns)),
        gradient(Matrix::Zero(rows, columns)),
        exact(value.cast<double>()) {}

  Variable view() {
    const int rows = static_cast<int>(value.rows());
    const int columns = static_cast<int>(value.cols());
    return {{value.data(), rows, columns}, {gradient.data(), rows, columns}};
  }

  /// Every entry, against a double-precision `loss` that reads `exact`.
  void expect_gradient_of(const std::function<double()>& loss) {
    constexpr double step = 1e-6;
    for (Index i = 0; i < exact.size(); ++i) {
      exact.data()[i] += step;
      const double above = loss();
      exact.data()[i] -= 2 * step;
      const double below = loss();
      exact.data()[i] += step;
      ASSERT_NEAR(gradient.data()[i], (above - below) / (2 * step), 1e-4 * gradient.norm());
    }
  }

  Matrix value;
  Matrix gradient;
  MatrixD exact;
};

class MapGradients : public testing::Test {
 protected:
  static constexpr Index size = 7;
  const MatrixD identity = MatrixD::Identity(size, size);
  Random random{1, "map gradients"};
  Workspace work{cpu_device()};
  HostVariable fmap_12{size, size, random};
  float sum = 0;
};

TEST_F(MapGradients, Bijectivity) {
  HostVariable fmap_21(size, size, random);
  bijectivity_loss(work, fmap_12.view(), fmap_21.view(), {3, &sum});
  const auto loss = [&] {
    return 3 * (fmap_12.exact * fmap_21.exact - identity).array().square().mean();
  };
  EXPECT_NEAR(sum, loss(), 1e-5);
  fmap_12.expect_gradient_of(loss);
  fmap_21.expect_gradient_of(loss);
}

TEST_F(MapGradients, Orthogonality) {
  orthogonality_loss(work, fmap_12.view(), {3, &sum});
  const auto loss = [&] {
    return 3 * (fmap_12.exact.transpose() * fmap_12.exact - identity).array().square().mean();
  };
  EXPECT_NEAR(sum, loss(), 1e-5);
  fmap_12.expect_gradient_of(loss);
}

TEST_F(MapGradients, DescriptorCommutativity) {
  HostVariable M_1(3 * size, size, random);
  HostVariable M_2(3 * size, size, random);
  descriptor_loss(work, fmap_12.view(), M_1.view(), M_2.view(), {3, &sum});
  const auto loss = [&] {
    double total = 0;
    for (Index row = 0; row < 3 * size; row += size) {
      const MatrixD E = fmap_12.exact * M_1.exact.middleRows(row, size) -
                        M_2.exact.middleRows(row, size) * fmap_12.exact;
      total += E.array().square().mean();
    }
    return total;
  };
  EXPECT_NEAR(sum, loss(), 1e-5);
  for (HostVariable* variable : {&fmap_12, &M_1, &M_2}) variable->expect_gradient_of(loss);
}

TEST_F(MapGradients, Solve) {
  HostVariable F(size, 11, random);
  HostVariable G(size, 11, random);
  const Vector values_1 = Vector::LinSpaced(size, 0, 80);
  const Vector values_2 = Vector::LinSpaced(size, 0, 100);
  const NetworkSettings settings{.map_regularisation = 0.5, .map_ridge = 0.01};
  const auto solved = [&] {
    MatrixD C(size, size);
    for (Index r = 0; r < size; ++r) {
      MatrixD system = F.exact * F.exact.transpose() + 0.01 * identity;
      system.diagonal().array() +=
          0.5 * ((values_1.array() - values_2[r]) / 100).square().cast<double>();
      C.row(r) = solve_positive_definite(system, F.exact * G.exact.row(r).transpose()).transpose();
    }
    return C;
  };
  const Matrix C =
      solve_functional_map(cpu_device(), F.value, values_1, G.value, values_2, settings);
  EXPECT_LT((C.cast<double>() - solved()).norm(), 1e-4);

  const MapLayer layer(work, F.view().value, G.view().value,
                       {size, values_1.data(), values_2.data()}, settings);
  HostVariable d_C(size, size, random);
  layer.backward(d_C.view().value, F.view().gradient, G.view().gradient);
  const auto loss = [&] { return solved().cwiseProduct(d_C.exact).sum(); };
  F.expect_gradient_of(loss);
  G.expect_gradient_of(loss);
}

/// The first parameter of each array of the network, and the end of the last.
std::vector<std::size_t> parameter_arrays(const Architecture& net) {
  std::vector<std::size_t> bounds{net.head.weights, net.head_bias, net.matching.weights,
                                  net.parameter_count};
  for (const HarmonicLayer& layer : net.convolutions) {
    bounds.insert(bounds.end(), {layer.radial, layer.phase, layer.bias});
  }
  for (const Stage& stage : net.stages) {
    bounds.push_back(stage.widen.weights);
    if (stage.narrow.inputs > 0) bounds.push_back(stage.narrow.weights);
  }
  std::ranges::sort(bounds);
  return bounds;
}

/// Steps along each array's own gradient, and along a random direction, in a group of three.
void check_whole_network(const NetworkSettings& settings) {
  const ShapeTable<TrainingShape> shapes = blob_collection(Communicator::self(), 3, settings);
  const Architecture net(settings);
  Workspace work(cpu_device());
  const auto evaluate = [&](const Vector& parameters) {
    Vector result(parameters.size() + loss_count);
    group_gradient(work, Weights(cpu_device(), settings, parameters), shapes, {{2, 0, 1}, 5},
                   settings, result.data());
    return result;
  };
  const Vector start = initial_parameters(net, 1);
  const Vector result = evaluate(start);
  // What single precision leaves of a difference of two losses.
  const float rounding = 4e-7F * result.tail<loss_count>().sum();
  const std::vector<std::size_t> bounds = parameter_arrays(net);
  Random random(2, "directions");
  for (std::size_t array = 0; array + 1 < bounds.size(); ++array) {
    const auto first = static_cast<Index>(bounds[array]);
    const auto count = static_cast<Index>(bounds[array + 1]) - first;
    const Vector gradient = result.segment(first, count);
    if (first == static_cast<Index>(net.matching.weights) && settings.teacher_weight == 0) {
      EXPECT_TRUE(gradient.isZero(0));
      continue;
    }
    const Vector sideways = random_matrix(count, 1, random).normalized();
    // A step that changes the loss by far more than its rounding, and crosses few kinks.
    const float length = 100 * rounding / gradient.norm();
    Vector step = Vector::Zero(start.size());
    step.segment(first, count) = length * (gradient.normalized() + sideways);
    const float rise = (evaluate(start + step) - evaluate(start - step)).tail<loss_count>().sum();
    EXPECT_NEAR(rise / 2, gradient.dot(step.segment(first, count)), 4 * rounding) << "at " << first;
  }
}

TEST(NetworkGradients, OfTheTeacherLossMatchFiniteDifferences) {
  NetworkSettings settings = small_network();
  settings.bijectivity_weight = settings.orthogonality_weight = 0;
  settings.laplacian_weight = settings.descriptor_weight = 0;
  check_whole_network(settings);
}

TEST(NetworkGradients, OfTheMapLossesMatchFiniteDifferences) {
  NetworkSettings settings = small_network();
  settings.teacher_weight = 0;
  settings.map_ridge = 1e-3;
  // Terms of about one size, so that none hides behind another.
  settings.bijectivity_weight = settings.orthogonality_weight = 1;
  settings.laplacian_weight = 100;
  settings.descriptor_weight = 1000;
  check_whole_network(settings);
}

}  // namespace
}  // namespace morphvq
