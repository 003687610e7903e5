#include <gmock/gmock.h>

#include <Eigen/Geometry>
#include <cmath>
#include <functional>
#include <numeric>

#include "mesh_checks.hpp"
#include "morphvq/base/random.hpp"
#include "morphvq/mesh/eigenbasis.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/remesh.hpp"
#include "morphvq/mesh/repair.hpp"
#include "morphvq/mesh/size_outliers.hpp"
#include "morphvq/synth/synth.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

using testing::Contains;
using testing::HasSubstr;

/// Centred, and of unit area. Every count of vertices gives the same bone.
TriangleMesh unit_bone(int vertices = 4000, int index = 0) {
  TriangleMesh mesh = synthetic_bone({.vertices = vertices}, index).mesh;
  mesh.vertices =
      (mesh.vertices.rowwise() - surface_centroid(mesh)) / std::sqrt(surface_area(mesh));
  return mesh;
}

/// The faces whose centres pass the test, with all the vertices.
TriangleMesh faces_where(TriangleMesh mesh, const std::function<bool(const Point&)>& keep) {
  Index kept = 0;
  for (int face = 0; face < mesh.faces.rows(); ++face) {
    if (keep(position(mesh, {face, Point::Constant(1.0 / 3)})))
      mesh.faces.row(kept++) = mesh.faces.row(face);
  }
  mesh.faces.conservativeResize(kept, 3);
  return mesh;
}

TriangleMesh with_hole(const TriangleMesh& mesh, int vertex, double radius) {
  const Point centre = mesh.vertices.row(vertex);
  return faces_where(mesh, [&](const Point& point) { return (point - centre).norm() > radius; });
}

/// Each face with corners of its own, which are moved at random by about `noise`.
TriangleMesh soup_of(const TriangleMesh& mesh, double noise) {
  Random random(1, "soup");
  TriangleMesh soup{Points(mesh.faces.size(), 3), mesh.faces};
  for (int corner = 0; corner < mesh.faces.size(); ++corner) {
    soup.faces.data()[corner] = corner;
    soup.vertices.row(corner) = mesh.vertices.row(mesh.faces.data()[corner]);
    for (double& coordinate : soup.vertices.row(corner)) coordinate += noise * random.normal();
  }
  return soup;
}

/// Stands a face of some height on an edge of every hundredth.
TriangleMesh with_fins(const TriangleMesh& mesh, double height) {
  TriangleMesh finned = mesh;
  for (int face = 0; face < mesh.faces.rows(); face += 100) {
    const Point tip =
        position(mesh, {face, {0.5, 0.5, 0}}) + height * area_vector(mesh, face).normalized();
    const auto apex = static_cast<int>(finned.vertices.rows());
    finned = joined(finned, {tip, Faces{{0, 0, 0}}});
    finned.faces.bottomRows(1) << mesh.faces(face, 0), mesh.faces(face, 1), apex;
  }
  return finned;
}

/// The part of one mesh below a plane and that of another above it, `gap` apart.
TriangleMesh two_halves(const TriangleMesh& lower, const TriangleMesh& upper, double gap) {
  return joined(faces_where(lower, [&](const Point& point) { return point.x() < -gap / 2; }),
                faces_where(upper, [&](const Point& point) { return point.x() >= gap / 2; }));
}

struct BoneDamage {
  std::string name;
  TriangleMesh mesh;
  std::string note;  ///< What repair must say, if anything.
  double limit = 1;  ///< In units of the usual tolerances.
  Point shift = Point::Zero();
};

std::vector<BoneDamage> damaged_vertices_and_faces(const TriangleMesh& bone) {
  Random random(1, "damage");
  TriangleMesh lost = bone;
  for (const int vertex : random.distinct(20, 3000)) lost.vertices(vertex, 1) = std::nan("");
  TriangleMesh collapsed = joined(bone, faces_where(bone, [](auto& p) { return p.z() > 0.1; }));
  collapsed.faces.bottomRows(50).col(2) = collapsed.faces.bottomRows(50).col(1);
  TriangleMesh mixed = bone;
  for (const int face : random.distinct(2000, 6000)) mixed.faces.row(face).reverseInPlace();
  TriangleMesh touching = scaled_and_moved(icosphere(1), Point::Constant(0.02));
  touching.vertices.rowwise() += Point(bone.vertices.row(7) - touching.vertices.row(0));
  const Point far(3e7, -1e8, 0);
  return {{"unused", joined(bone, {Points{{1e9, 0, 0}}, Faces()}), "unused vertices dropped: 1"},
          {"soup", soup_of(bone, 0), "duplicate vertices merged"},
          {"rounded soup", soup_of(bone, 1e-5), "vertices merged along seams"},
          {"not finite", lost, "non-finite vertices dropped: 20"},
          {"collapsed", collapsed, "degenerate faces dropped: 50"},
          {"flat fins", with_fins(bone, 0), "non-manifold edges"},
          {"flaps", with_fins(bone, 0.03), "flaps and"},
          {"touching", joined(touching, bone), "dropped: 1 (0.5%"},
          {"inward", reversed(bone), "faces turned outward"},
          {"mixed", mixed, "faces rewound like their neighbours: 2000"},
          {"far", scaled_and_moved(bone, Point::Ones(), far), "away from the origin", 1, far}};
}

std::vector<BoneDamage> damaged_surfaces(const TriangleMesh& bone) {
  Random random(2, "damage");
  const TriangleMesh speck = scaled_and_moved(icosphere(2), Point::Constant(0.04), {0, 0.9, 0});
  const TriangleMesh cavity = reversed(scaled_and_moved(bone, Point::Constant(0.4)));
  const TriangleMesh holed =
      with_hole(with_hole(with_hole(bone, 10, 0.05), 1500, 0.04), 2900, 0.03);
  const TriangleMesh nudged = scaled_and_moved(bone, Point::Ones(), {1e-5, 0, 0});
  return {
      {"debris", joined(speck, bone), "loose pieces dropped: 1 (1.9%"},
      {"inner shell", joined(cavity, bone), "inner shells dropped: 1"},
      {"holes", joined(holed, cavity), "holes filled: 3"},
      {"wide hole", with_hole(bone, 700, 0.1), "holes filled: 1", 3},
      {"sieve", faces_where(bone, [&](auto&) { return random.uniform() > 0.05; }), "holes filled"},
      {"seam", two_halves(bone, reversed(nudged), 0), "vertices merged along seams"},
      {"crack", two_halves(bone, bone, 0.02), "cracks bridged"},
      {"two scans", two_halves(bone, reversed(unit_bone(2500)), 0.01), "bridged"},
      {"hinge", faces_where(bone, [](auto& p) { return std::abs(p.x()) > 0.01 || p.z() > 0.1; }),
       "cracks bridged"},
      {"500 vertices", unit_bone(500), "", 3},
      {"dense", unit_bone(40'000), ""}};
}

constexpr int prepared_vertices = 2000;

/// Times the area, so that it is free of scale.
Eigen::ArrayXd low_spectrum(const TriangleMesh& mesh) {
  return eigenbasis(mesh, 16).values.tail(15).cast<double>() * surface_area(mesh);
}

double spectral_gap(const TriangleMesh& mesh, const Eigen::ArrayXd& expected) {
  return (low_spectrum(mesh) / expected - 1).abs().maxCoeff();
}

void expect_close_to_clean(const BoneDamage& damage, const TriangleMesh& bone,
                           const Eigen::ArrayXd& spectrum) {
  SCOPED_TRACE(damage.name);
  const RepairedMesh repaired = repair(damage.mesh);
  EXPECT_FALSE(repaired.is_broken());
  EXPECT_THAT(repaired.notes,
              Contains(HasSubstr(damage.note)).Times(testing::Ge(damage.note.empty() ? 0 : 1)));
  const TriangleMesh prepared =
      scaled_and_moved(remesh(repaired.mesh, prepared_vertices), Point::Ones(), -damage.shift);
  const Topology found = topology(prepared);
  EXPECT_TRUE(found.oriented_manifold);
  EXPECT_EQ(found.euler_characteristic, 2);
  EXPECT_GT(smallest_angle_in_degrees(prepared), 15);
  EXPECT_NEAR(enclosed_volume(prepared) / enclosed_volume(bone), 1, 0.01 * damage.limit);
  // A quarter of a prepared edge, and a tenth of what the next bone differs by.
  EXPECT_LT(farthest_vertex(prepared, bone), 0.006 * damage.limit);
  EXPECT_LT(farthest_vertex(bone, prepared), 0.006 * damage.limit);
  EXPECT_LT(spectral_gap(prepared, spectrum), 0.004 * damage.limit);
}

TEST(DamagedBone, IsPreparedLikeTheCleanOneWithANote) {
  const TriangleMesh bone = unit_bone();
  EXPECT_THAT(repair(bone).notes, testing::IsEmpty());
  const Eigen::ArrayXd spectrum = low_spectrum(remesh(bone, prepared_vertices));
  ASSERT_GT(spectral_gap(remesh(unit_bone(4000, 3), prepared_vertices), spectrum), 0.04);
  for (const auto& damages : {damaged_vertices_and_faces(bone), damaged_surfaces(bone)}) {
    for (const BoneDamage& damage : damages) expect_close_to_clean(damage, bone, spectrum);
  }
}

TEST(DamagedBone, IsPreparedAlikeInAnyPoseAndOrder) {
  const TriangleMesh bone = unit_bone();
  const TriangleMesh damaged = joined(with_hole(two_halves(bone, bone, 0.02), 10, 0.05),
                                      scaled_and_moved(bone, Point::Constant(0.4)));
  const RepairedMesh expected = repair(damaged);
  const Eigen::ArrayXd spectrum = low_spectrum(remesh(expected.mesh, prepared_vertices));
  for (int trial = 0; trial < 4; ++trial) {
    Random random(trial, "pose and order");
    const auto normal = [&] { return random.normal(); };
    const Eigen::Matrix3d turn =
        Eigen::Quaterniond(Eigen::Vector4d::NullaryExpr(normal)).normalized().matrix();
    const Point shift = 100 * Point::NullaryExpr(normal);
    const auto shuffle = [&](Index count) { return random.distinct(count, count); };
    const Indices new_number = shuffle(damaged.vertices.rows());
    TriangleMesh copy{damaged.vertices, damaged.faces(shuffle(damaged.faces.rows()), Eigen::all)};
    for (int vertex = 0; vertex < copy.vertices.rows(); ++vertex) {
      copy.vertices.row(new_number[vertex]) = damaged.vertices.row(vertex) * turn + shift;
    }
    copy.faces = copy.faces.unaryExpr([&](int vertex) { return new_number[vertex]; });

    const RepairedMesh repaired = repair(copy);
    EXPECT_EQ(repaired.pieces, expected.pieces);
    EXPECT_EQ(repaired.dropped_share, 0);
    TriangleMesh prepared = remesh(repaired.mesh, prepared_vertices);
    for (auto point : prepared.vertices.rowwise()) point = (point - shift) * turn.transpose();
    EXPECT_LT(farthest_vertex(prepared, expected.mesh), 0.003) << trial;
    EXPECT_LT(spectral_gap(prepared, spectrum), 0.004) << trial;
  }
}

TEST(DamagedBone, InLargePiecesIsCalledBroken) {
  const TriangleMesh bone = unit_bone();
  const TriangleMesh apart = two_halves(bone, bone, 0.2);
  const TriangleMesh layers = joined(dome(4), scaled_and_moved(dome(4), Point::Constant(0.995)));
  for (const TriangleMesh& mesh : {apart, layers}) {
    const RepairedMesh repaired = repair(mesh);
    EXPECT_THAT(repaired.notes,
                testing::Each(testing::Not(testing::ContainsRegex("seams|cracks"))));
    EXPECT_EQ(repaired.pieces, 2);
    EXPECT_EQ(repaired.openings, 1);
  }
  EXPECT_TRUE(repair(apart).is_broken());
  EXPECT_THAT(repair(apart).notes.front(),
              testing::ContainsRegex("largest of 2 is kept, and [34].% .* Fuse them"));
}

TEST(DamagedBone, KeepsWideOpeningsAndHandles) {
  const TriangleMesh crown = dome(4);
  for (const TriangleMesh& mesh : {faces_where(crown, [](auto& p) { return p.z() < 0.99; }),
                                   two_halves(crown, dome(3), 0.05)}) {
    const RepairedMesh repaired = repair(mesh);
    EXPECT_EQ(repaired.openings, 1);
    EXPECT_EQ(topology(repaired.mesh).euler_characteristic, 1);
    EXPECT_NEAR(surface_area(repaired.mesh) / surface_area(crown), 1, 0.03);
  }
  const RepairedMesh ring = repair(with_hole(torus(0.8, 60), 0, 0.3));
  EXPECT_EQ(ring.filled_holes, 1);
  EXPECT_EQ(ring.handles, 1);
  EXPECT_EQ(topology(ring.mesh).euler_characteristic, 0);
}

TEST(DamagedBone, AHoleInASphereGetsItsCapBack) {
  const TriangleMesh filled = repair(with_hole(icosphere(5), 0, 0.4)).mesh;
  // The middle of a flat patch would lie 0.08 below the sphere.
  EXPECT_LT((filled.vertices.rowwise().norm().array() - 1).abs().maxCoeff(), 0.015);
  EXPECT_THAT(topology(filled).boundary_vertices, testing::IsEmpty());
}

TEST(SizeOutliers, NamesSlipsOfUnitsButNotAWideRangeOfSizes) {
  using testing::ElementsAre;
  EXPECT_THAT(
      size_remarks({20, 21, 19, 20e3, 20e-3, 2, 20 / 25.4, 22, 20}),
      ElementsAre("", "", "", HasSubstr("1000 times larger than usual"), HasSubstr("(metres among"),
                  HasSubstr("(centimetres among"), HasSubstr("(inches among"), "", ""));
  EXPECT_THAT(size_remarks({1, 3, 8, 20, 70, 200, 500}), testing::Each(""));
  EXPECT_THAT(size_remarks({}), testing::IsEmpty());
}

}  // namespace
}  // namespace morphvq
