// The whole network on each device, against the CPU, whose gradients gradient_test.cpp proves.
#include <gtest/gtest.h>
#include <omp.h>

#include "hsn/blobs.hpp"
#include "kernels/cpu/cpu_device.hpp"
#include "morphvq/hsn/group_gradient.hpp"
#include "support/devices.hpp"

namespace morphvq {
namespace {

Matrix gradient_and_losses(kernels::Device& device, const DeviceShapes& shapes,
                           const NetworkSettings& settings) {
  const Weights weights(device, settings, initial_parameters(Architecture(settings), 1));
  Workspace work(device);
  const DeviceMatrix result =
      work.matrix(1, static_cast<int>(weights.parameters().size()) + loss_count);
  group_gradient(work, weights, shapes, {{2, 0, 1}, 5}, settings, result.data);
  return work.download<Matrix>(result);
}

/// A ridge that keeps the map systems from magnifying the devices' different roundings.
NetworkSettings well_conditioned_network() {
  NetworkSettings settings = small_network();
  settings.map_ridge = 1e-2;
  return settings;
}

TEST(NetworkOnDevices, GivesTheGradientAndLossesOfTheCpu) {
  const NetworkSettings settings = well_conditioned_network();
  const auto shapes = blob_collection(Communicator::self(), 3, settings);
  const Matrix expected = gradient_and_losses(kernels::cpu_device(), shapes, settings);
  const Index parameters = expected.cols() - loss_count;
  for_each_device([&](kernels::Device& device) {
    const Matrix error = gradient_and_losses(device, shapes, settings) - expected;
    EXPECT_LT(error.leftCols(parameters).norm(), 1e-3 * expected.leftCols(parameters).norm());
    for (Index loss = parameters; loss < expected.cols(); ++loss) {
      EXPECT_LT(std::abs(error(0, loss)), 1e-3 * expected(0, loss));
    }
  });
}

TEST(NetworkOnDevices, ResidentShapesKeepToTheirMemoryAndNeedNoHostCopy) {
  const NetworkSettings settings = small_network();
  const auto all = blob_collection(Communicator::self(), 3, settings);
  for_each_device([&](kernels::Device& device) {
    Workspace one(device);
    (void)upload_shape(one, all[1]);
    ShapeTable<TrainingShape> table = all;
    DeviceShapes shapes(table);
    shapes.keep(device, {0, 1, 2}, 0);
    shapes.keep(device, {1, 1, 2, 0}, one.bytes() * 3 / 2);
    EXPECT_FALSE(shapes.is_resident(0));
    ASSERT_TRUE(shapes.is_resident(1) && shapes.is_resident(2));
    table[1] = table[2] = {};
    EXPECT_TRUE(gradient_and_losses(device, shapes, settings) ==
                gradient_and_losses(device, all, settings));
  });
}

TEST(DistributedNetworkOnDevices, TrainsLikeTheCpuWithTheSameBitsOnAnyNumberOfThreads) {
  NetworkSettings settings = well_conditioned_network();
  settings.steps = 3;
  settings.learning_rate = 1e-3;
  auto shapes = blob_collection(Communicator::world(), 4, settings);
  const int usual_threads = omp_get_max_threads();
  const auto train_on = [&](kernels::Device& device, int threads) {
    omp_set_num_threads(threads);
    TrainedNetwork network =
        train_network(Communicator::world(), device, shapes, settings, 1, ignore_progress);
    omp_set_num_threads(usual_threads);
    return network;
  };
  const Matrix expected = train_on(kernels::cpu_device(), 1).losses;
  for_each_device([&](kernels::Device& device) {
    const TrainedNetwork threaded = train_on(device, 2);
    EXPECT_LT((threaded.losses - expected).norm(), 1e-3 * expected.norm());
    EXPECT_TRUE(threaded.parameters == train_on(device, 1).parameters);
  });
}

}  // namespace
}  // namespace morphvq
