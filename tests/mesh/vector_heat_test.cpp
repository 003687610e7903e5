#include "morphvq/mesh/vector_heat.hpp"

#include <gtest/gtest.h>

#include <Eigen/Geometry>

#include "morphvq/base/random.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

TEST(VectorHeat, GivesOffsetsInThePlane) {
  constexpr int cells = 40;
  const TriangleMesh mesh = flat_grid(cells);
  TangentFrames frames = tangent_frames(vertex_normals(mesh));
  Random random(1, "frames");
  for (Index v = 0; v < mesh.vertices.rows(); ++v) {
    const double angle = random.uniform(0, 7);
    frames.first.row(v) << std::cos(angle), std::sin(angle), 0;
    frames.second.row(v) << -std::sin(angle), std::cos(angle), 0;
  }
  const Indices sources{(cells + 1) * 20 + 20, (cells + 1) * 13 + 27};
  const std::vector<LogMap> maps = VectorHeat(mesh, frames).log_maps(sources);
  ASSERT_EQ(maps.size(), 2);
  for (int s = 0; s < 2; ++s) {
    for (Index v = 0; v < mesh.vertices.rows(); ++v) {
      const Point offset = mesh.vertices.row(v) - mesh.vertices.row(sources[s]);
      // Transport is exact where there is no curvature.
      ASSERT_LT(std::abs(maps[s].transports[v] - frames.flatten(sources[s], frames.first.row(v))),
                1e-9);
      // Away from the boundary, which reflects heat, positions are right to within a cell.
      if (offset.norm() > 0.25) continue;
      ASSERT_LT(std::abs(maps[s].positions[v] - frames.flatten(sources[s], offset)), 1.0 / cells);
    }
  }
}

TEST(VectorHeat, FollowsGreatCirclesOnTheSphere) {
  const TriangleMesh mesh = icosphere(4);
  const TangentFrames frames = tangent_frames(mesh.vertices);
  const Indices sources{0, 5, 40, 333, 700, 1500, 2000, 2561};
  const std::vector<LogMap> maps = VectorHeat(mesh, frames).log_maps(sources);
  for (std::size_t s = 0; s < sources.size(); ++s) {
    const Point source = mesh.vertices.row(sources[s]);
    double position_error = 0;
    double transport_error = 0;
    for (Index v = 0; v < mesh.vertices.rows(); ++v) {
      const Point there = mesh.vertices.row(v);
      const double arc = std::atan2(source.cross(there).norm(), source.dot(there));
      if (arc > 2) continue;
      const Tangent position = arc * direction(frames.flatten(sources[s], there - source));
      // The rotation from there to the source, about their common normal, is two reflections.
      const Point halfway = (source + there).normalized();
      const Point axis = frames.first.row(v);
      const Tangent transport = frames.flatten(sources[s], axis - 2 * axis.dot(halfway) * halfway);
      position_error = std::max(std::abs(maps[s].positions[v] - position), position_error);
      transport_error = std::max(std::abs(maps[s].transports[v] - transport), transport_error);
    }
    // An edge is 0.075 long.
    EXPECT_LT(position_error, 0.075);
    EXPECT_LT(transport_error, 0.02);
    EXPECT_TRUE(maps[s].positions.allFinite() && maps[s].transports.allFinite());
  }
}

}  // namespace
}  // namespace morphvq
