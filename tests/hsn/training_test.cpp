#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <omp.h>

#include <set>

#include "hsn/blobs.hpp"
#include "kernels/cpu/cpu_device.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/hsn/descriptors.hpp"
#include "morphvq/hsn/group_gradient.hpp"

namespace morphvq {
namespace {

using kernels::cpu_device;

TrainedNetwork train(const Communicator& comm, ShapeTable<TrainingShape> shapes,
                     const NetworkSettings& settings, std::uint64_t seed = 1) {
  return train_network(comm, cpu_device(), shapes, settings, seed, ignore_progress);
}

/// The mean true distance from a point of one shape to its nearest descriptor on another.
float matching_error(const TrainedNetwork& network, const TrainingShape& from,
                     const TrainingShape& to, const NetworkSettings& settings) {
  const Matrix cosines = describe(cpu_device(), network, from, settings).matching *
                         describe(cpu_device(), network, to, settings).matching.transpose();
  float total = 0;
  for (Index point = 0; point < cosines.rows(); ++point) {
    Index match = 0;
    cosines.row(point).maxCoeff(&match);
    total += (from.latent.row(point) - to.latent.row(match)).norm();
  }
  return total / static_cast<float>(cosines.rows());
}

TEST(NetworkSettings, PresetsAreInRangeAndFaultsAreNamed) {
  using testing::StartsWith;
  EXPECT_THAT(problems(NetworkSettings{}), testing::IsEmpty());
  EXPECT_THAT(problems(paper_network_settings()), testing::IsEmpty());
  EXPECT_EQ(Architecture(paper_network_settings()).convolutions.size(), 2 * 17);
  EXPECT_THAT(problems({.radii = {0.1}, .map_size = 1, .learning_rate = std::nan("")}),
              testing::ElementsAre(StartsWith("radii"), StartsWith("map_size"),
                                   StartsWith("learning_rate")));
}

TEST(TrainingSchedule, AnEpochDrawsEveryPairOnce) {
  for (const int shapes : {2, 3, 12, 31}) {
    const TrainingSchedule schedule(paper_network_settings(), shapes, 5);
    std::set<std::set<int>> pairs;
    for (int step = 0; step < schedule.steps(); ++step) {
      const Indices pair = schedule.group(step, 0).shapes;
      EXPECT_NE(pair[0], pair[1]);
      pairs.insert({pair[0], pair[1]});
    }
    EXPECT_EQ(schedule.steps(), shapes * (shapes - 1) / 2);
    EXPECT_EQ(pairs.size(), schedule.steps());
  }
  EXPECT_THROW(TrainingSchedule({}, 1, 0), InputError);
}

TEST(TrainingSchedule, AGroupIsNoLargerThanTheCollection) {
  EXPECT_THAT(TrainingSchedule({.group_size = 5}, 3, 0).group(7, 1).shapes,
              testing::UnorderedElementsAre(0, 1, 2));
}

TEST(TrainingSchedule, ASmallCollectionTakesFewerGroups) {
  EXPECT_EQ(TrainingSchedule({}, 3, 0).groups(), 2);
  EXPECT_EQ(TrainingSchedule({}, 24, 0).groups(), 6);
  EXPECT_EQ(TrainingSchedule({}, 1000, 0).groups(), 16);
}

TEST(Training, LearnsToMatchShapesThatItNeverSaw) {
  NetworkSettings settings = small_network();
  const auto shapes = blob_collection(Communicator::self(), 6, settings);
  const TrainingShape from = Blob(6, 3).training_shape(settings);
  const TrainingShape to = Blob(7, 3).training_shape(settings);
  settings.steps = 0;
  const TrainedNetwork untrained = train(Communicator::self(), shapes, settings);
  settings.steps = 120;
  const TrainedNetwork network = train(Communicator::self(), shapes, settings);
  const auto teacher = network.losses.col(static_cast<int>(Loss::teacher));
  EXPECT_LT(teacher.tail(10).mean(), 0.7 * teacher.head(3).mean());
  EXPECT_LT(matching_error(network, from, to, settings),
            0.8 * matching_error(untrained, from, to, settings));
}

TEST(Training, ThePapersLossesFallWithoutATeacher) {
  NetworkSettings settings = paper_network_settings();
  settings.points = {200, 100, 25, 6};
  settings.map_size = 20;
  settings.commuted_descriptors = 4;
  settings.epochs = 10;
  auto shapes = blob_collection(Communicator::self(), 3, settings);
  for (TrainingShape& shape : shapes) shape.latent = {};
  const Matrix losses = train(Communicator::self(), shapes, settings).losses;
  ASSERT_EQ(losses.rows(), 30);
  EXPECT_LT(losses.bottomRows(3).sum(), 0.7 * losses.topRows(3).sum());
}

TEST(Training, TheSameSeedGivesTheSameBitsOnAnyNumberOfThreads) {
  NetworkSettings settings = small_network();
  settings.groups_per_step = 5;
  const auto shapes = blob_collection(Communicator::self(), 20, settings);
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  const Vector serial = train(Communicator::self(), shapes, settings).parameters;
  omp_set_num_threads(3);
  EXPECT_TRUE(train(Communicator::self(), shapes, settings).parameters == serial);
  EXPECT_FALSE(train(Communicator::self(), shapes, settings, 2).parameters == serial);
  omp_set_num_threads(threads);
}

TEST(Descriptors, MapAShapeToItselfByTheIdentity) {
  const NetworkSettings settings = small_network();
  const TrainingShape shape = Blob(0, 3).training_shape(settings);
  const TrainedNetwork network{initial_parameters(Architecture(settings), 0), {}};
  const auto [matching, spectral] = describe(cpu_device(), network, shape, settings);
  EXPECT_TRUE(matching.rowwise().norm().isOnes(1e-4F));
  const Matrix fmap =
      solve_functional_map(cpu_device(), spectral, shape.values, spectral, shape.values, settings);
  // The ridge shrinks it a little.
  EXPECT_TRUE(fmap.isIdentity(0.1F));
  EXPECT_THROW((void)describe(cpu_device(), network, shape, {}), InputError);
}

TEST(DistributedTraining, AgreesWithOneRank) {
  const Communicator world = Communicator::world();
  // On three ranks: more groups than ranks, and more ranks than groups or shapes.
  for (const auto& [count, groups] : {std::pair{17, 4}, {2, 1}}) {
    NetworkSettings settings = small_network();
    settings.groups_per_step = groups;
    settings.steps = 6;
    auto shapes = blob_collection(world, count, settings);
    // Unused eigenvalues make the larger collection look too heavy to borrow all at once.
    if (world.is_root()) shapes[0].values.conservativeResizeLike(Vector::Zero(2'000'000));
    const TrainedNetwork together =
        train_network(world, cpu_device(), shapes, settings, 1, ignore_progress);
    const TrainedNetwork alone = train(
        Communicator::self(), blob_collection(Communicator::self(), count, settings), settings);
    EXPECT_TRUE(together.losses.isApprox(alone.losses, 1e-4F));
    const Vector start = initial_parameters(Architecture(settings), 1);
    EXPECT_LT((together.parameters - alone.parameters).norm(),
              0.01 * (alone.parameters - start).norm());
    EXPECT_TRUE(world.broadcast(together.parameters) == together.parameters);
    for (int shape = 0; shape < count; ++shape) {
      EXPECT_EQ(shapes[shape].point_count() > 0, owner_of(world, shape) == world.rank());
    }
  }
}

TEST(DistributedTraining, FaultsOfOneShapeStopEveryRank) {
  const Communicator world = Communicator::world();
  const NetworkSettings settings = small_network();
  auto shapes = blob_collection(world, 2, settings);
  if (world.is_root()) shapes[0].inputs(5, 1) = std::nanf("");
  EXPECT_THROW(train(world, shapes, settings), std::runtime_error);
  if (world.is_root()) shapes[0].latent = {};
  EXPECT_THROW(train(world, shapes, settings), std::invalid_argument);
}

}  // namespace
}  // namespace morphvq
