#include "morphvq/synth/synth.hpp"

#include <gmock/gmock.h>

#include <Eigen/Geometry>
#include <map>
#include <set>

#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/groups.hpp"
#include "morphvq/io/mesh_files.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "support/input_error.hpp"
#include "support/landmark_sets.hpp"
#include "support/scratch_folder.hpp"

namespace morphvq {
namespace {

using testing::HasSubstr;

constexpr SynthSettings coarse{.count = 5, .seed = 3, .vertices = min_synth_vertices};

Point landmark(const SyntheticBone& bone, std::string_view label) {
  const std::vector<std::string>& labels = bone.landmarks.labels;
  return bone.landmarks.points.row(std::find(labels.begin(), labels.end(), label) - labels.begin());
}

double distance_to(const TriangleMesh& mesh, const Point& point) {
  return (position(mesh, SurfaceLocator(mesh).closest(point)) - point).norm();
}

double enclosed_volume(const TriangleMesh& mesh) {
  double volume = 0;
  for (Index face = 0; face < mesh.faces.rows(); ++face) {
    volume += area_vector(mesh, face).dot(mesh.vertices.row(mesh.faces(face, 0))) / 3;
  }
  return volume;
}

/// The face to the left of each directed edge.
std::map<std::pair<int, int>, int> faces_by_edge(const Faces& faces) {
  std::map<std::pair<int, int>, int> by_edge;
  for (int face = 0; face < faces.rows(); ++face) {
    for (int k = 0; k < 3; ++k) by_edge[{faces(face, k), faces(face, (k + 1) % 3)}] = face;
  }
  return by_edge;
}

/// How far a landmark stands above the surface around it, relative to the bone's size.
double prominence(const SyntheticBone& bone, std::string_view label) {
  const double size = std::sqrt(surface_area(bone.mesh));
  const Point top = landmark(bone, label);
  Point sum = Point::Zero();
  int count = 0;
  for (const auto vertex : bone.mesh.vertices.rowwise()) {
    if ((vertex - top).norm() > 0.08 * size) continue;
    sum += top - vertex;
    ++count;
  }
  return sum.norm() / count / size;
}

TEST(SyntheticBone, IsAClosedOutwardSphereOfTheSizeOfAnAnkleBone) {
  for (int index = 0; index < 60; ++index) {
    const SyntheticBone bone = synthetic_bone(coarse, index);
    const auto edges = faces_by_edge(bone.mesh.faces);
    ASSERT_EQ(std::ssize(edges), bone.mesh.faces.size());
    for (const auto& [edge, face] : edges) ASSERT_TRUE(edges.contains({edge.second, edge.first}));
    EXPECT_EQ(bone.mesh.vertices.rows() - std::ssize(edges) / 2 + bone.mesh.faces.rows(), 2);
    const double millilitres = enclosed_volume(bone.mesh) * std::pow(bone.scale, 3) / 1000;
    EXPECT_GT(millilitres, 12);
    EXPECT_LT(millilitres, 60);
  }
}

TEST(SyntheticBone, HasNoFolds) {
  for (int index = 0; index < 20; ++index) {
    const TriangleMesh mesh = synthetic_bone({}, index).mesh;
    const auto edges = faces_by_edge(mesh.faces);
    for (const auto& [edge, face] : edges) {
      const int neighbour = edges.at({edge.second, edge.first});
      ASSERT_GT(area_vector(mesh, face).dot(area_vector(mesh, neighbour)), 0) << index;
    }
  }
}

TEST(SyntheticBone, LandmarksLieOnTheMeshAndShowItsSide) {
  int left_count = 0;
  for (int index = 0; index < 90; ++index) {
    const SyntheticBone bone = synthetic_bone(coarse, index);
    const SurfaceLocator locator(bone.mesh);
    for (const auto point : bone.landmarks.points.rowwise()) {
      EXPECT_LT((position(bone.mesh, locator.closest(point)) - point).norm(), 1e-9);
    }
    const Point forwards = landmark(bone, "head_apex") - landmark(bone, "posterior_tubercle");
    const Point inwards = landmark(bone, "medial_facet") - landmark(bone, "lateral_facet");
    const Point upwards = landmark(bone, "trochlear_groove") - landmark(bone, "posterior_facet");
    EXPECT_EQ(forwards.cross(inwards).dot(upwards) < 0, bone.left);
    left_count += bone.left ? 1 : 0;
  }
  EXPECT_NEAR(left_count, 30, 14);  // Three standard deviations.
}

TEST(SyntheticBone, OnlyThePlantedGroupHasTheBump) {
  std::set<double> planted;
  std::set<double> others;
  for (int index = 0; index < 30; ++index) {
    const SyntheticBone bone = synthetic_bone({}, index);
    (bone.group == planted_group ? planted : others).insert(prominence(bone, planted_landmark));
  }
  ASSERT_EQ(planted.size(), 10U);
  EXPECT_GT(*planted.begin(), *others.rbegin());
}

TEST(SyntheticBone, FollowsFromSeedAndIndexAlone) {
  const SyntheticBone bone = synthetic_bone({.count = 5, .seed = 1}, 4);
  EXPECT_EQ(synthetic_bone({.count = 900, .seed = 1}, 4).landmarks.points, bone.landmarks.points);
  EXPECT_NE(synthetic_bone({.count = 5, .seed = 2}, 4).landmarks.points, bone.landmarks.points);

  const SyntheticBone finer = synthetic_bone({.count = 5, .seed = 1, .vertices = 20'000}, 4);
  EXPECT_NEAR(finer.mesh.vertices.rows(), 20'000, 3000);
  // A triangle of side h = 1.5 mm lies up to h² / 6r below a tip of radius r = 2 mm.
  const Points moves = finer.landmarks.points - bone.landmarks.points;
  EXPECT_LT(moves.rowwise().norm().maxCoeff() * bone.scale, 0.19);
}

TEST(SyntheticFamilies, AreClosedAndOutwardWithLandmarksOnTheMesh) {
  for (const std::string_view family : synth_families) {
    for (int index = 0; index < 8; ++index) {
      const SyntheticBone bone = synthetic_bone({.vertices = 600, .family = family}, index);
      const auto edges = faces_by_edge(bone.mesh.faces);
      for (const auto& [edge, face] : edges) ASSERT_TRUE(edges.contains({edge.second, edge.first}));
      EXPECT_GT(enclosed_volume(bone.mesh), 0) << family;
      for (const auto point : bone.landmarks.points.rowwise()) {
        EXPECT_LT(distance_to(bone.mesh, point), 1e-9) << family;
      }
    }
  }
  EXPECT_THAT(input_error_of([] { SynthSettings{.family = "skull"}.check(); }), HasSubstr("sheet"));
}

TEST(SyntheticFamilies, TheSheetIsThinAndTheRoundBoneRound) {
  for (int index = 0; index < 6; ++index) {
    const SyntheticBone sheet = synthetic_bone({.vertices = 2000, .family = "sheet"}, index);
    const double thickness = 2 * enclosed_volume(sheet.mesh) / surface_area(sheet.mesh);
    EXPECT_LT(thickness, 0.03 * std::sqrt(surface_area(sheet.mesh)));
    const TriangleMesh round = synthetic_bone({.vertices = 1000, .family = "round"}, index).mesh;
    const VectorD radii = (round.vertices.rowwise() - surface_centroid(round)).rowwise().norm();
    EXPECT_LT(radii.maxCoeff() / radii.minCoeff(), 1.3);
  }
}

TEST(SyntheticFamilies, AChippedBoneLacksItsShareOfTheTalusAndTheLandmarksThere) {
  for (int index = 3; index < 24; index += 4) {
    const SyntheticBone whole = synthetic_bone({}, index);
    const SyntheticBone broken = synthetic_bone({.family = "chipped"}, index);
    const SurfaceLocator locator(broken.mesh);
    // Millimetres: more than two triangulations of one surface differ.
    const auto is_lost = [&](const Point& point) {
      return (position(broken.mesh, locator.closest(point)) - point).norm() * whole.scale > 0.2;
    };
    const VectorD areas = face_areas(whole.mesh);
    double lost = 0;
    for (int face = 0; face < areas.size(); ++face) {
      if (is_lost(whole.mesh.vertices.row(whole.mesh.faces(face, 0)))) lost += areas[face];
    }
    EXPECT_NEAR(lost / areas.sum(), broken.lost, 0.02);
    EXPECT_GE(broken.lost, 0.05);
    for (const std::string& label : whole.landmarks.labels) {
      if (is_lost(landmark(whole, label))) {
        EXPECT_THAT(broken.landmarks.labels, testing::Not(testing::Contains(label)));
      }
    }
  }
}

TEST(DistributedSynth, FilesHoldTheSameBonesWhateverTheRanks) {
  const Communicator comm = Communicator::world();
  const ScratchFolder scratch;
  const std::filesystem::path folder = comm.broadcast(scratch.path().string());
  write_synthetic_collection(comm, coarse, folder);
  if (!comm.is_root()) return;

  const auto files = find_meshes({folder / "meshes"}).files;
  const auto landmarks = read_landmarks({folder / "landmarks.csv"});
  const Groups groups = read_groups(folder / "groups.csv");
  ASSERT_EQ(std::ssize(files), coarse.count);
  for (int i = 0; i < coarse.count; ++i) {
    const SyntheticBone bone = synthetic_bone(coarse, i);
    EXPECT_EQ(read_mesh(files[i]).vertices, bone.mesh.vertices);
    EXPECT_EQ(landmarks.at(i).points, bone.landmarks.points);
    EXPECT_EQ(groups.specimens.at(i), files[i].stem());
    EXPECT_EQ(groups.columns.at("group")[i], bone.group);
    EXPECT_EQ(groups.columns.at("side")[i], bone.left ? "L" : "R");
    EXPECT_EQ(std::stod(groups.columns.at("scale")[i]), bone.scale);
  }
}

TEST(DistributedSynth, EveryRankRefusesToReplaceAUsersFiles) {
  const Communicator comm = Communicator::world();
  for (const char* name : {"meshes/bone_0001.ply", "groups.csv"}) {
    const ScratchFolder scratch;
    const auto file = scratch.write(name, "precious");
    const std::string folder = comm.broadcast(scratch.path().string());
    EXPECT_THAT(input_error_of([&] { write_synthetic_collection(comm, coarse, folder); }),
                HasSubstr(name));
    EXPECT_EQ(read_bytes(file), "precious");
  }
}

TEST(SyntheticCollection, ReplacesAnEarlierOneUnlessMeshesWereAdded) {
  const ScratchFolder folder;
  const auto write = [&](int count) {
    write_synthetic_collection(Communicator::self(), {count, 0, 300}, folder.path());
  };
  write(4);
  write(2);
  EXPECT_EQ(find_meshes({folder / "meshes"}).files.size(), 2U);
  folder.write("meshes/scan_0001.ply", "precious");
  EXPECT_THAT(input_error_of([&] { write(1); }), HasSubstr("scan_0001.ply"));
  EXPECT_THAT(input_error_of([&] { write(0); }), HasSubstr("cannot make 0 bones"));
  EXPECT_EQ(find_meshes({folder / "meshes"}).files.size(), 3U);
}

}  // namespace
}  // namespace morphvq
