#include "morphvq/mesh/remesh.hpp"

#include <gtest/gtest.h>

#include <Eigen/Geometry>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "mesh_checks.hpp"
#include "morphvq/base/random.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/mesh/eigenbasis.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/repair.hpp"
#include "morphvq/mesh/spatial_order.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

struct Tolerances {
  double smallest_angle = 15;
  double area = 0.01;
  /// How far an input vertex may be from the result, in edge lengths.
  double erosion = 0.3;
};

TriangleMesh expect_faithful_remesh(const TriangleMesh& input, int count, Tolerances limits = {}) {
  SCOPED_TRACE(testing::Message() << input.vertices.rows() << " to " << count << " vertices");
  TriangleMesh mesh = remesh(input, count);
  const Topology before = topology(input);
  const Topology after = topology(mesh);
  const double edge_length = std::sqrt(surface_area(input) / (0.866 * count));
  EXPECT_EQ(mesh.vertices.rows(), count);
  EXPECT_TRUE(after.oriented_manifold);
  EXPECT_EQ(after.euler_characteristic, before.euler_characteristic);
  EXPECT_EQ(after.boundary_vertices.empty(), before.boundary_vertices.empty());
  EXPECT_GT(smallest_angle_in_degrees(mesh), limits.smallest_angle);
  EXPECT_NEAR(surface_area(mesh) / surface_area(input), 1, limits.area);
  EXPECT_LT(farthest_vertex(mesh, input), 1e-6 * edge_length);
  EXPECT_LT(farthest_vertex(input, mesh), limits.erosion * edge_length);
  return mesh;
}

TEST(Remesh, RefinesAndCoarsensClosedHandledAndOpenSurfaces) {
  for (const TriangleMesh& input :
       {icosphere(1), icosphere(6), torus(0.3, 20), torus(0.3, 150), dome(2)}) {
    expect_faithful_remesh(input, 2001);
  }
  // This dome's rim is a saw with teeth a quarter of a new edge deep.
  expect_faithful_remesh(dome(6), 1000, {.area = 0.02, .erosion = 0.4});
}

TEST(Remesh, ThinsAMeshTooLargeForTheCache) {
  const TriangleMesh input = torus(0.3, 360);
  ASSERT_GT(input.vertices.rows(), most_vertices_in_cache);
  expect_faithful_remesh(input, 2001);
}

TEST(Remesh, KeepsTheOutlineOfASquare) {
  for (const int cells : {1, 13, 100}) {
    const TriangleMesh mesh = expect_faithful_remesh(flat_grid(cells), 700, {.area = 1e-12});
    for (const int vertex : topology(mesh).boundary_vertices) {
      EXPECT_NEAR((mesh.vertices.row(vertex).head(2).array() - 0.5).abs().maxCoeff(), 0.5, 1e-12);
    }
  }
}

TEST(Remesh, KeepsTheCreasesOfABoxMadeOfLongFaces) {
  const TriangleMesh box = scaled_and_moved(cube(), {1, 2, 30});
  const TriangleMesh fine = expect_faithful_remesh(box, 20000, {.erosion = 0.15});
  const TriangleMesh coarse = expect_faithful_remesh(fine, 2000);
  EXPECT_NEAR(enclosed_volume(coarse), 60, 0.6);
}

TEST(Remesh, KeepsTheRimOfASheetFarThinnerThanAnEdge) {
  const TriangleMesh disc = scaled_and_moved(icosphere(5), {1, 1, 0.005});
  const TriangleMesh mesh = expect_faithful_remesh(disc, 1000, {.area = 0.02, .erosion = 0.4});
  EXPECT_NEAR(enclosed_volume(mesh) / enclosed_volume(disc), 1, 0.05);
}

TEST(Remesh, KeepsTheTipOfACusp) {
  TriangleMesh spiked = icosphere(6);
  for (auto point : spiked.vertices.rowwise()) {
    point *= 1 + std::max(0.0, 0.8 - 3 * (point - Point(0, 0, 1)).norm());
  }
  expect_faithful_remesh(spiked, 1500);
}

TEST(Remesh, SeesThroughNoiseFinerThanAnEdge) {
  TriangleMesh rough = icosphere(6);
  Random random(1, "noise");
  for (auto point : rough.vertices.rowwise()) point *= 1 + random.uniform(-0.015, 0.015);
  const TriangleMesh mesh =
      expect_faithful_remesh(rough, 1000, {.smallest_angle = 8, .area = 0.5, .erosion = 0.4});
  EXPECT_NEAR(surface_area(mesh) / surface_area(icosphere(3)), 1, 0.03);
}

TEST(Remesh, StopsAtTheFewestVerticesThatAHandleNeeds) {
  const TriangleMesh mesh = remesh(torus(0.4, 10), 4);
  EXPECT_GE(mesh.vertices.rows(), 7);
  EXPECT_TRUE(topology(mesh).oriented_manifold);
  EXPECT_EQ(topology(mesh).euler_characteristic, 0);
}

TEST(Remesh, AMovedMirroredAndScaledCopyHasTheSameSpectrum) {
  const TriangleMesh shape = scaled_and_moved(torus(0.4, 50), {1, 1.5, 0.7});
  TriangleMesh copy = reversed(scaled_and_moved(shape, {-1e-3, 1e-3, 1e-3}, {5, -2, 1}));
  copy.vertices *= Eigen::AngleAxisd(1, Eigen::Vector3d(1, 2, 3).normalized()).matrix();
  const Eigen::ArrayXf values = eigenbasis(remesh(shape, 4000), 30).values.tail(29);
  const Eigen::ArrayXf copied = eigenbasis(remesh(copy, 4000), 30).values.tail(29) * 1e-6F;
  // The discretisation error itself is 1% at the last of these values.
  EXPECT_LT((copied / values - 1).abs().maxCoeff(), 0.002);
}

TEST(Remesh, RefusesTooFewVerticesOrAnUnrepairedMesh) {
  TriangleMesh mesh = icosphere(1);
  EXPECT_THROW((void)remesh(mesh, 0), std::invalid_argument);
  mesh.faces.row(0).reverseInPlace();
  EXPECT_THROW((void)remesh(mesh, 100), std::invalid_argument);
}

TEST(Remesh, IsFaithfulToRealBones) {
  const char* folder = std::getenv("MORPHVQ_DATA");
  if (folder == nullptr) GTEST_SKIP() << "MORPHVQ_DATA is not set";
  const auto bone = [&](const char* file) {
    return repair(read_mesh(std::filesystem::path(folder) / file)).mesh;
  };
  for (const char* file :
       {"boyer_teeth/meshes/B03_sas.off", "finch_small/meshes/C.ParvulusA.stl",
        "human_tali/meshes/CEIXXI_Talus_102L_F.off", "mouse_mandibles/meshes/152_10_Model.ply"}) {
    expect_faithful_remesh(bone(file), 12000, {.smallest_angle = 12, .erosion = 0.5});
  }
  // Hundreds of struts and tunnels are thinner than an edge.
  expect_faithful_remesh(bone("mouse_skulls/meshes/FVB_NJ.ply"), 12000,
                         {.smallest_angle = 3, .area = 0.05, .erosion = 1.5});
}

}  // namespace
}  // namespace morphvq
