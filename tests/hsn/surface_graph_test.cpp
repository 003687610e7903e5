#include <gtest/gtest.h>

#include <numeric>

#include "hsn/blobs.hpp"
#include "kernels/cpu/cpu_device.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/base/random.hpp"
#include "morphvq/hsn/architecture.hpp"
#include "morphvq/hsn/charts.hpp"
#include "morphvq/hsn/descriptors.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/sampling.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

using kernels::bands;

TangentFrames frames_of(const TriangleMesh& mesh) { return tangent_frames(vertex_normals(mesh)); }

TangentFrames turned_at_random(TangentFrames frames) {
  Random random(3, "frames");
  for (Index v = 0; v < frames.first.rows(); ++v) {
    const double angle = random.uniform(0, 7);
    const Point first = frames.first.row(v);
    frames.first.row(v) = std::cos(angle) * first + std::sin(angle) * frames.second.row(v);
    frames.second.row(v) = std::cos(angle) * frames.second.row(v) - std::sin(angle) * first;
  }
  return frames;
}

TEST(LocalCharts, AreExactInThePlane) {
  const TriangleMesh mesh = flat_grid(30);
  const TangentFrames frames = turned_at_random(frames_of(mesh));
  const Indices samples = farthest_points(mesh.vertices, 200);
  const SampledSurface surface{mesh, frames, samples};
  const std::vector<Chart> charts =
      local_charts(surface, surface_cells(surface), std::vector<ChartReach>(200, {0.21, 3}));
  for (int centre = 3; centre < 200; ++centre) {
    const int here = samples[centre];
    const auto offset = [&](int point) -> Point {
      return mesh.vertices.row(samples[point]) - mesh.vertices.row(here);
    };
    for (const ChartPoint& other : charts[centre].neighbours) {
      const Point axis = frames.first.row(samples[other.point]);
      EXPECT_LT(std::abs(Tangent(other.position) - frames.flatten(here, offset(other.point))),
                1e-6);
      EXPECT_LT(std::abs(Tangent(other.transport) - frames.flatten(here, axis)), 1e-6);
    }
    int within = 0;
    for (int point = 0; point < centre; ++point) within += offset(point).norm() < 0.21 ? 1 : 0;
    // A path along the joins may be too crooked to reach a point on the rim.
    EXPECT_NEAR(charts[centre].neighbours.size(), within, 1);
    const double nearest = std::min({offset(0).norm(), offset(1).norm(), offset(2).norm()});
    EXPECT_LT(offset(charts[centre].parent.point).norm(), 1.15 * nearest);
  }
}

TEST(LocalCharts, AgreeWithVectorHeat) {
  const Blob blob(0, 4);
  const TangentFrames frames = frames_of(blob.mesh);
  const SampledSurface surface{blob.mesh, frames, std::span(blob.samples).first(400)};
  const std::vector<Chart> local =
      local_charts(surface, surface_cells(surface), std::vector<ChartReach>(400, {0.2, 0}));
  const std::vector<Chart> heat =
      vector_heat_charts(surface, std::vector<ChartReach>(400, {0.3, 0}));
  Eigen::Array2d errors = Eigen::Array2d::Zero();
  int pairs = 0;
  for (int centre = 0; centre < 400; ++centre) {
    for (const ChartPoint& point : local[centre].neighbours) {
      const auto same = std::ranges::find(heat[centre].neighbours, point.point, &ChartPoint::point);
      ASSERT_NE(same, heat[centre].neighbours.end());
      errors += Eigen::Array2d(std::abs(point.position - same->position),
                               std::abs(point.transport - same->transport));
      ++pairs;
    }
  }
  EXPECT_GT(pairs, 9000);
  // Half an edge of the mesh, and two degrees.
  EXPECT_LT(errors[0] / pairs, 0.011);
  EXPECT_LT(errors[1] / pairs, 0.035);
}

TEST(SurfaceGraph, CrowdedDiscsAreSampledOutToTheRim) {
  const Blob blob(0, 3);
  const NetworkSettings settings{.points = {642}, .radii = {0.25}, .neighbours = 20};
  const GraphLevel level =
      surface_graph(blob.mesh, frames_of(blob.mesh), blob.samples, settings)[0];
  double outermost = 0;
  for (std::size_t first = 0; first + 1 < level.starts.size(); first += bands) {
    EXPECT_LE(level.starts[first + bands] - level.starts[first], 20);
    outermost += level.starts[first + bands] - level.starts[first + bands - 1];
  }
  EXPECT_GT(level.links.size(), 642 * 19);
  // The outer third of a radius holds 5/9 of a flat disc.
  EXPECT_NEAR(outermost / static_cast<double>(level.links.size()), 5.0 / 9, 0.04);
}

TEST(SurfaceGraph, ASmallMeshScalesEveryLevelAndEachCoversTheSurface) {
  const Blob blob(0, 3);
  const NetworkSettings settings{.points = {1284, 400, 1}, .radii = {0.1, 0.2, 0.4}};
  Indices sizes;
  for (const GraphLevel& level :
       surface_graph(blob.mesh, frames_of(blob.mesh), blob.samples, settings)) {
    sizes.push_back(level.point_count());
    EXPECT_NEAR(level.areas.sum(), 1, 1e-5);
  }
  EXPECT_EQ(sizes, (Indices{642, 200, 1}));
}

TEST(SurfaceGraph, RefusesAMeshInPieces) {
  const TriangleMesh mesh = joined(icosphere(1), flat_grid(3));
  Indices samples(mesh.vertices.rows());
  std::iota(samples.begin(), samples.end(), 0);
  const NetworkSettings settings{.points = {58, 5}, .radii = {0.5, 1}};
  EXPECT_THROW((void)surface_graph(mesh, frames_of(mesh), samples, settings), InputError);
}

TEST(TrainingShape, ProjectorInvertsTheBasis) {
  const TrainingShape shape = Blob(0, 3).training_shape(small_network());
  EXPECT_TRUE((shape.projector * shape.basis).isIdentity(1e-4F));
}

TEST(TrainingShape, RefusesAMapTooLargeForTheMesh) {
  EXPECT_THROW((void)Blob(0, 1).training_shape({.map_size = 22}), InputError);
}

TEST(Descriptors, DoNotChangeWhenTangentFramesTurn) {
  for (const bool vector_heat : {false, true}) {
    NetworkSettings settings = small_network();
    settings.vector_heat = vector_heat;
    const Blob blob(1, 3);
    const TrainedNetwork network{initial_parameters(Architecture(settings), 4), {}};
    TrainingShape shape = blob.training_shape(settings);
    const Matrix before = describe(kernels::cpu_device(), network, shape, settings).matching;
    const auto change = [&] {
      const Matrix after = describe(kernels::cpu_device(), network, shape, settings).matching;
      return (after - before).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
    };
    const std::vector<GraphLevel> original = shape.levels;
    shape.levels =
        surface_graph(blob.mesh, turned_at_random(frames_of(blob.mesh)), blob.samples, settings);
    // Angles are stored to 1e-4.
    EXPECT_LT(change(), 2e-4);
    // The angles do matter: those of one level's old frames break it.
    shape.levels[1].angles = original[1].angles;
    EXPECT_GT(change(), 1e-2);
  }
}

}  // namespace
}  // namespace morphvq
