#include <gmock/gmock.h>

#include <algorithm>

#include "morphvq/analysis/records.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/io/mesh_writer.hpp"
#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "program.hpp"
#include "support/distances.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(Run, RecoversSidesSizesAndLandmarksOfSyntheticBones) {
  const SmallJob job(11);
  ASSERT_TRUE(ran(job.analyse("run", "--groups bones/groups.csv")));
  const fs::path specimens = job / "run/specimens.csv";
  EXPECT_THAT(column_of(specimens, "status"), testing::Each("ok"));
  const auto sides = column_of(job / "bones/groups.csv", "side");
  const char* minority = std::count(sides.begin(), sides.end(), "L") < 6 ? "L" : "R";
  const auto mirrored = column_of(specimens, "mirrored");
  const auto areas = column_of(specimens, "area_mm2");
  for (std::size_t i = 0; i < sides.size(); ++i) {
    EXPECT_EQ(mirrored[i], sides[i] == minority ? "1" : "0");
    // Units differ a thousandfold between files, but the bones are of about one size.
    EXPECT_NEAR(std::stod(areas[i]) / std::stod(areas[0]), 1, 0.7);
  }
  for (const char* kind : variable_kinds) EXPECT_EQ(read_scores(job / "run", kind).cols(), 10);
  EXPECT_THAT(
      column_of(job / "run/timings.csv", "stage"),
      testing::IsSupersetOf({"prepare", "eigenbasis", "align", "register", "learn", "zoomout"}));

  // Edges here are 0.027 long. Landmarks need neither the meshes nor the run's first place.
  const auto truth = read_landmarks({job / "bones/landmarks.csv"});
  fs::rename(job / "bones", job / "elsewhere");
  fs::rename(job / "run", job / "moved");
  const double from_one = carried_error(job / "moved", truth, 1);
  EXPECT_LT(from_one, 0.025);
  EXPECT_LT(carried_error(job / "moved", truth, 5), from_one);
}

TEST(Run, CarriedLandmarksLieOnTheOriginalFaces) {
  const SmallJob job(4);
  ASSERT_TRUE(ran(job.analyse("run")));
  auto templates = read_landmarks({job / "bones/landmarks.csv"});
  templates.resize(2);
  templates[0].labels.pop_back();
  templates[0].points.conservativeResize(std::ssize(templates[0].labels), 3);
  write_landmarks(job / "given.csv", templates);
  ASSERT_TRUE(ran(job("landmarks run --templates given.csv -o out", 2)));
  const auto carried = read_landmarks({job / "out/landmarks.csv"});
  ASSERT_EQ(carried.size(), 4U);
  EXPECT_EQ(carried[1].points, templates[1].points);
  for (const LandmarkSet& set : carried) {
    EXPECT_EQ(set.labels, templates[1].labels);
    const TriangleMesh mesh = read_mesh(job / "bones/meshes" / (set.specimen + ".ply"));
    const SurfaceLocator locator(mesh);
    for (const auto point : set.points.rowwise()) {
      EXPECT_LT((position(mesh, locator.closest(point)) - point).norm(),
                1e-5 * std::sqrt(surface_area(mesh)));
    }
  }
}

TEST(Run, PoseUnitsSideOrderAndTriangulationDoNotMoveASpecimen) {
  const SmallJob job(9);
  Random random(1, "copy");
  TriangleMesh turned = read_mesh(job / "bones/meshes/bone_0001.ply");
  turned.vertices *= -25.4 * random_rotation(random);
  write_ply(job / "bones/meshes/copy_1.ply", turned);

  // Each face is cut in three, and the vertices are listed backwards.
  const TriangleMesh whole = read_mesh(job / "bones/meshes/bone_0002.ply");
  TriangleMesh cut{Points(whole.vertices.rows() + whole.faces.rows(), 3),
                   Faces(3 * whole.faces.rows(), 3)};
  cut.vertices.topRows(whole.vertices.rows()) = whole.vertices;
  for (Index face = 0; face < whole.faces.rows(); ++face) {
    const auto centre = static_cast<int>(whole.vertices.rows() + face);
    cut.vertices.row(centre) = whole.vertices(whole.faces.row(face), Eigen::all).colwise().mean();
    for (Index side = 0; side < 3; ++side) {
      cut.faces.row(3 * face + side) << whole.faces(face, side), whole.faces(face, (side + 1) % 3),
          centre;
    }
  }
  cut.vertices.colwise().reverseInPlace();
  cut.faces = static_cast<int>(cut.vertices.rows()) - 1 - cut.faces.array();
  write_ply(job / "bones/meshes/copy_2.ply", cut);

  // The promise is for the default settings; the small ones are noisier.
  const Outcome outcome = job("run bones/meshes -o run", 2);
  ASSERT_TRUE(ran(outcome));
  EXPECT_THAT(outcome.output, testing::HasSubstr("bone_0002 and copy_2 are the same surface"));
  for (const char* kind : {"conformal", "area", "dense"}) {
    const MatrixD scores = read_scores(job / "run", kind);
    for (const int original : {0, 1}) {
      VectorD distances = (scores.topRows(9).rowwise() - scores.row(9 + original)).rowwise().norm();
      const double to_original = std::exchange(distances[original], distances.maxCoeff());
      EXPECT_LT(to_original, 0.2 * distances.minCoeff()) << kind << original;
    }
  }
}

TEST(Run, OneTwoAndSevenRanksAgree) {
  const SmallJob job(14);
  ASSERT_TRUE(ran(job.analyse("run1")));
  for (const int ranks : {2, 7}) {
    const std::string run = "run" + std::to_string(ranks);
    ASSERT_TRUE(ran(job.analyse(run, "", ranks)));
    // Training would magnify the least difference, so up to there the layouts must agree exactly.
    EXPECT_TRUE(open_analysis(job / run).read<Vector>("network/parameters") ==
                open_analysis(job / "run1").read<Vector>("network/parameters"));
    for (const char* kind : variable_kinds) {
      EXPECT_GE(distance_correlation(read_scores(job / "run1", kind), read_scores(job / run, kind)),
                0.998)
          << kind << " on " << ranks << " ranks";
    }
  }
}

TEST(Run, TheSameSeedAndLayoutGiveTheSameBits) {
  const SmallJob job(6);
  ASSERT_TRUE(ran(job.analyse("first", "--seed 7 --threads 2", 2)));
  ASSERT_TRUE(ran(job("run bones/meshes --config first/settings.toml --threads 2 -o again", 2)));
  ASSERT_TRUE(ran(job.analyse("other", "--seed 8 --threads 2", 2)));
  EXPECT_TRUE(read_bytes(job / "first/analysis.h5") == read_bytes(job / "again/analysis.h5"));
  EXPECT_NE(read_scores(job / "first", "area"), read_scores(job / "other", "area"));
}

TEST(Run, ThreeBonesRunOnMoreRanksThanBones) {
  const SmallJob job(3);
  ASSERT_TRUE(ran(job.analyse("run", "--groups bones/groups.csv", 5)));
  ASSERT_TRUE(ran(job.analyse("alone")));
  for (const char* kind : variable_kinds) {
    EXPECT_TRUE(read_scores(job / "run", kind).isApprox(read_scores(job / "alone", kind), 0.02))
        << kind;
  }
  EXPECT_LT(carried_error(job / "run", read_landmarks({job / "bones/landmarks.csv"}), 1), 0.03);
}

TEST(Run, TheFastPresetLearnsNothingAndAllPairsAreAllStored) {
  const SmallJob job(32);
  ASSERT_TRUE(ran(job.analyse("sparse", "--preset fast")));
  ASSERT_TRUE(ran(job.analyse("all", "--preset fast --pairs all", 2)));
  const auto stored_pairs = [&](const char* run) {
    const Store analysis = open_analysis(job / run);
    EXPECT_FALSE(analysis.has("network"));
    std::size_t pairs = 0;
    for (int i = 0; i < 32; ++i)
      pairs += analysis.read<SpecimenMaps>(specimen_path(i, "maps")).partners.size();
    return pairs;
  };
  EXPECT_EQ(stored_pairs("all"), 32U * 31 / 2);
  EXPECT_LT(stored_pairs("sparse"), 32U * 8);
  EXPECT_GT(distance_correlation(read_scores(job / "sparse", "conformal"),
                                 read_scores(job / "all", "conformal")),
            0.99);
}

TEST(Run, ThePaperPresetFindsCorrespondences) {
  const SmallJob job(5);
  job.write("paper.toml", "vertices = 600\nnetwork.epochs = 3\nzoomout.step = 10\n");
  ASSERT_TRUE(ran(job("run bones/meshes --preset paper --config paper.toml -o run", 2)));
  // Points placed at random would be 0.35 away.
  EXPECT_LT(carried_error(job / "run", read_landmarks({job / "bones/landmarks.csv"}), 1), 0.1);
}

TEST(Run, KernelSignaturesFindCorrespondences) {
  const SmallJob job(5);
  for (const std::string kind : {"wks", "hks"}) {
    job.write("fixed.toml",
              "vertices = 600\nlearn = false\nanchored = false\nzoomout.step = 10\n"
              "fixed_descriptors = '" +
                  kind + "'\n");
    ASSERT_TRUE(ran(job("run bones/meshes --config fixed.toml -o " + kind)));
    // Points placed at random would be 0.35 away.
    EXPECT_LT(carried_error(job / kind, read_landmarks({job / "bones/landmarks.csv"}), 1), 0.15);
  }
  EXPECT_NE(read_scores(job / "wks", "area"), read_scores(job / "hks", "area"));
}

}  // namespace
}  // namespace morphvq
