#include "morphvq/mesh/repair.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <numeric>

#include "mesh_checks.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/base/random.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/remesh.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

void expect_same_surface(const TriangleMesh& mesh, const TriangleMesh& expected) {
  EXPECT_TRUE(topology(mesh).oriented_manifold);
  EXPECT_EQ(mesh.vertices.rows(), expected.vertices.rows());
  EXPECT_EQ(mesh.faces.rows(), expected.faces.rows());
  EXPECT_NEAR(surface_area(mesh) / surface_area(expected), 1, 1e-9);
  EXPECT_NEAR(enclosed_volume(mesh) / enclosed_volume(expected), 1, 1e-9);
}

TriangleMesh lone_triangle(const Point& a, const Point& b, const Point& c) {
  TriangleMesh mesh{Points(3, 3), Faces{{0, 1, 2}}};
  mesh.vertices << a, b, c;
  return mesh;
}

TEST(Repair, WeldsASoupAtAnyScaleAndOffset) {
  for (const double unit : {1e-9, 1.0, 1e9}) {
    const TriangleMesh sphere =
        scaled_and_moved(icosphere(2), Point::Constant(unit), unit * Point(1e7, 0, -3e6));
    const Indices corners(sphere.faces.data(), sphere.faces.data() + sphere.faces.size());
    TriangleMesh soup{sphere.vertices(corners, Eigen::all), sphere.faces};
    std::iota(soup.faces.data(), soup.faces.data() + soup.faces.size(), 0);
    const RepairedMesh repaired = repair(soup);
    expect_same_surface(repaired.mesh, sphere);
    EXPECT_THAT(repaired.notes,
                ElementsAre("duplicate vertices merged: 798", HasSubstr("away from the origin")));
    EXPECT_EQ(repaired.dropped_share, 0);
  }
}

TEST(Repair, WeldsZerosOfEitherSign) {
  const TriangleMesh halves = joined(lone_triangle({0, 0, 0}, {1, 0, 0}, {0, 1, 0}),
                                     lone_triangle({1, -0.0, 0}, {-0.0, 0, 0}, {0, -1, 0}));
  EXPECT_EQ(repair(halves).mesh.vertices.rows(), 4);
}

TEST(Repair, DropsWhatIsUnusable) {
  const TriangleMesh sphere = icosphere(2);
  TriangleMesh dirty = joined(sphere, reversed(sphere));
  dirty = joined(dirty, lone_triangle({0, 0, 1}, {0, 0, 1}, {5, 0, 0}));
  dirty = joined(dirty, lone_triangle({0, 0, 1}, {std::nan(""), 0, 0},
                                      {std::numeric_limits<double>::infinity(), 0, 0}));
  dirty = joined(dirty, {Points{{7, 7, 7}}, Faces()});
  const RepairedMesh repaired = repair(dirty);
  expect_same_surface(repaired.mesh, sphere);
  EXPECT_THAT(repaired.notes,
              ElementsAre("non-finite vertices dropped: 2", "unused vertices dropped: 1",
                          HasSubstr("duplicate vertices merged"), "degenerate faces dropped: 1",
                          "repeated faces dropped: 320"));
}

TEST(Repair, KeepsAFlatFaceThatSealsASeam) {
  TriangleMesh box = joined(cube(), {Points{{0.5, 0, 0}}, Faces(2, 3).setZero()});
  box.faces.row(4) << 0, 8, 5;
  box.faces.bottomRows(2) << 8, 1, 5, 0, 1, 8;
  const TriangleMesh sealed = repair(box).mesh;
  EXPECT_THAT(topology(sealed).boundary_vertices, IsEmpty());
  EXPECT_GT(smallest_angle_in_degrees(remesh(sealed, 500)), 15);
}

TEST(Repair, CountsIslandsButNotInnerShellsAsLost) {
  const TriangleMesh ring = torus(0.4, 20);
  const TriangleMesh in_tube = scaled_and_moved(icosphere(2), Point::Constant(0.2), {1, 0, 0});
  // The hole lies within the ring's bounding box, and yet outside the ring.
  const TriangleMesh in_hole = scaled_and_moved(icosphere(3), Point::Constant(0.3));
  const RepairedMesh repaired = repair(joined(joined(in_tube, in_hole), ring));
  expect_same_surface(repaired.mesh, ring);
  EXPECT_NEAR(repaired.dropped_share, surface_area(in_hole) / surface_area(joined(in_hole, ring)),
              1e-12);
  EXPECT_THAT(repaired.notes, ElementsAre(HasSubstr("inner shells dropped: 1"),
                                          HasSubstr("loose pieces dropped: 1")));
}

TEST(Repair, PrefersAShellToALargerSurfaceWithinIt) {
  TriangleMesh spongy = icosphere(4);
  Random random(1, "spikes");
  for (auto point : spongy.vertices.rowwise()) point *= random.uniform(0.2, 0.8);
  ASSERT_GT(surface_area(spongy), surface_area(icosphere(2)));
  const RepairedMesh repaired = repair(joined(spongy, icosphere(2)));
  expect_same_surface(repaired.mesh, icosphere(2));
  EXPECT_EQ(repaired.dropped_share, 0);
}

TEST(Repair, SeparatesPiecesThatTouchAtACornerOrAnEdge) {
  const TriangleMesh large = scaled_and_moved(cube(), {-2, -2, 1});
  for (const Point& offset : {Point(0, 0, 1), Point(0, 0, 0)}) {
    const TriangleMesh small = scaled_and_moved(cube(), Point::Ones(), offset);
    expect_same_surface(repair(joined(small, large)).mesh, large);
  }
}

TEST(Repair, RemovesAnInnerWallAndKeepsBothSidesOfIt) {
  const TriangleMesh upper = scaled_and_moved(cube(), Point::Ones(), {0, 0, 1});
  const RepairedMesh repaired = repair(joined(cube(), upper));
  EXPECT_THAT(topology(repaired.mesh).boundary_vertices, IsEmpty());
  EXPECT_NEAR(surface_area(repaired.mesh), 10, 1e-12);
  EXPECT_NEAR(enclosed_volume(repaired.mesh), 2, 1e-12);
  EXPECT_EQ(repaired.dropped_share, 0);
  EXPECT_THAT(repaired.notes, Contains("non-manifold edges separated: 4"));
}

TEST(Repair, SplitsAPinchedVertex) {
  TriangleMesh pinched = icosphere(2);
  pinched.vertices.middleRows(10, 2).setZero();  // The two poles.
  expect_same_surface(repair(pinched).mesh, pinched);
  EXPECT_THAT(repair(pinched).notes, Contains("non-manifold vertices split: 1"));
}

TEST(Repair, TurnsClosedAndOpenSurfacesOutward) {
  for (const TriangleMesh& sound : {torus(0.3, 12), dome(3)}) {
    TriangleMesh mixed = scaled_and_moved(reversed(sound), Point::Ones(), {0, 0, -50});
    for (Index face = 0; face < mixed.faces.rows(); face += 3)
      mixed.faces.row(face).reverseInPlace();
    const RepairedMesh repaired = repair(mixed);
    EXPECT_TRUE(topology(repaired.mesh).oriented_manifold);
    EXPECT_THAT(repaired.notes, Contains("faces turned outward"));
    ASSERT_EQ(repaired.mesh.faces.rows(), sound.faces.rows());
    for (Index face = 0; face < sound.faces.rows(); ++face) {
      ASSERT_GT(area_vector(repaired.mesh, face).dot(area_vector(sound, face)), 0);
    }
  }
}

TEST(Repair, BelievesTheWindingOfAFlatSheet) {
  EXPECT_GT(area_vector(repair(flat_grid(3)).mesh, 0).z(), 0);
  EXPECT_LT(area_vector(repair(reversed(flat_grid(3))).mesh, 0).z(), 0);
}

TEST(Repair, MakesAManifoldOfAnyHeapOfFaces) {
  // Few vertices and many faces give crowded edges, pinches and one-sided strips together.
  for (int trial = 0; trial < 300; ++trial) {
    Random random(trial, "heap");
    const int vertices = 5 + trial % 12;
    const TriangleMesh heap{
        Points::NullaryExpr(vertices, 3, [&] { return random.normal(); }),
        Faces::NullaryExpr(20 + trial, 3, [&] { return random.below(vertices); })};
    const TriangleMesh mesh = repair(heap).mesh;
    const Topology before = topology(mesh);
    ASSERT_TRUE(before.oriented_manifold) << trial;
    const Topology after = topology(remesh(mesh, 200));
    ASSERT_TRUE(after.oriented_manifold) << trial;
    ASSERT_EQ(after.euler_characteristic, before.euler_characteristic) << trial;
  }
}

TEST(Repair, RefusesWhatIsNoSurface) {
  const TriangleMesh box = cube();
  EXPECT_THROW((void)repair({}), InputError);
  EXPECT_THROW((void)repair({box.vertices, Faces()}), InputError);
  EXPECT_THROW((void)repair({box.vertices.topRows(7), box.faces}), InputError);
  EXPECT_THROW((void)repair({box.vertices * std::nan(""), box.faces}), InputError);
  EXPECT_THROW((void)repair({box.vertices * 1e200, box.faces}), InputError);
  EXPECT_THROW((void)repair(lone_triangle({0, 0, 0}, {1, 1, 1}, {3, 3, 3})), InputError);
  EXPECT_THROW((void)repair(lone_triangle({0, 0, 0}, {0.1, 0.7, 0.3}, {0.3, 2.1, 0.9})),
               InputError);
}

}  // namespace
}  // namespace morphvq
