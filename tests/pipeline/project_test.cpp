#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <memory>

#include "morphvq/analysis/records.hpp"
#include "morphvq/io/atomic_file.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/mesh_writer.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/synth/synth.hpp"
#include "program.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

std::map<fs::path, fs::file_time_type> times_of_files(const fs::path& folder) {
  std::map<fs::path, fs::file_time_type> times;
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    times[entry.path()] = entry.last_write_time();
  return times;
}

/// One run of twelve bones in three groups, since moved and without its checkpoints.
class Project : public testing::Test {
 protected:
  static constexpr int member_count = 12;

  static void SetUpTestSuite() {
    job = std::make_unique<SmallJob>(member_count);
    // The first column is what the statistics would choose if they were not told.
    CsvWriter table({"specimen", "drawer", "group", "side"});
    for (int i = 0; i < member_count; ++i) {
      const SyntheticBone member = bone(i, min_synth_vertices);
      table.text(member.name).text(i < 6 ? "upper" : "lower").text(member.group);
      table.text(member.left ? "L" : "R").end_row();
    }
    table.save(at("table.csv"));
    ASSERT_TRUE(ran(job->analyse("first", "--groups table.csv --group-by group")));
    fs::rename(at("first"), at("run"));
    fs::rename(at("bones/meshes"), at("members"));
    fs::remove_all(at("run/checkpoints"));
    fs::remove(at("table.csv"));
  }
  static void TearDownTestSuite() { job.reset(); }

  static SyntheticBone bone(int index, int vertices = 2000) {
    return synthetic_bone({.vertices = vertices}, index);
  }
  static fs::path at(const std::string& name) { return job->path() / name; }
  static Outcome project(const std::string& arguments, int ranks = 1) {
    return (*job)("project run " + arguments, ranks);
  }
  static std::vector<std::string> said(const std::string& folder, const std::string& column) {
    return column_of(at(folder) / "specimens.csv", column);
  }
  static void expect_refusal(const Outcome& outcome, const std::string& words) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.output, HasSubstr(words));
  }

  static inline std::unique_ptr<SmallJob> job;
};

double nearest_other(const MatrixD& scores, Index row) {
  VectorD distances = (scores.rowwise() - scores.row(row)).rowwise().norm();
  distances[row] = distances.maxCoeff();
  return distances.minCoeff();
}

TEST_F(Project, MembersLandOnThemselvesAndTheRunStaysAsItWas) {
  const auto before = times_of_files(at("run"));
  ASSERT_TRUE(ran(project("members -o own", 2)));
  EXPECT_EQ(times_of_files(at("run")), before);
  for (const char* column : {"specimen", "status", "mirrored"})
    EXPECT_EQ(said("own", column), said("run", column));
  EXPECT_EQ(said("own", "nearest"), said("run", "specimen"));
  for (const char* kind : variable_kinds) {
    const MatrixD members = read_scores(at("run"), kind);
    const MatrixD projected = read_scores(at("own"), kind);
    ASSERT_EQ(projected.cols(), members.cols()) << kind;
    // A pose that differs by rounding changes a few matches.
    for (Index i = 0; i < member_count; ++i)
      EXPECT_LT((projected.row(i) - members.row(i)).norm(), 0.05 * nearest_other(members, i))
          << kind;
  }
}

TEST_F(Project, AMirroredRescanUnderItsOwnNameFindsItsOriginalAndItsLandmarks) {
  SyntheticBone copy = bone(4, 3000);
  const Eigen::Matrix3d change = 25 * Eigen::Matrix3d{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}};
  copy.mesh.vertices *= change;
  copy.mesh.faces.col(1).swap(copy.mesh.faces.col(2));
  write_ply(at("rescan/" + copy.name + ".ply"), copy.mesh);
  write_landmarks(at("templates.csv"), {bone(0).landmarks, bone(2).landmarks});
  ASSERT_TRUE(ran(project("rescan -o copy --templates templates.csv")));

  // The side in the run's table is the member's, and must not count against its mirror image.
  EXPECT_THAT(said("copy", "status"), ElementsAre("ok"));
  EXPECT_NE(said("copy", "mirrored")[0], said("run", "mirrored")[4]);
  EXPECT_THAT(said("copy", "nearest"), ElementsAre(copy.name));
  const Points carried = read_landmarks({at("copy/landmarks.csv")}).at(0).points;
  // About an edge of these small meshes.
  EXPECT_LT((carried - copy.landmarks.points * change).rowwise().norm().mean(),
            0.025 * std::sqrt(surface_area(copy.mesh)));
}

TEST_F(Project, NewBonesGetTheirGroupAndTrueDistances) {
  // Numbers 13 and 16 are slender, and 15 is not.
  for (const int i : {13, 15, 16}) write_ply(at("new/" + bone(i).name + ".ply"), bone(i).mesh);
  write_text(at("scales.csv"), fmt::format("specimen,scale\n{},2\n", synthetic_name(13)));
  ASSERT_TRUE(ran(project("new -o run/new --groups scales.csv --variables dense")));
  EXPECT_THAT(said("run/new", "group"), ElementsAre("beta", testing::Ne("beta"), "beta"));
  EXPECT_NEAR(std::stod(said("run/new", "area_mm2")[0]) / surface_area(bone(13).mesh), 4, 1e-4);
  EXPECT_EQ(column_of(at("run/new/probabilities.csv"), "group").size(), 9);

  const MatrixD members = read_scores(at("run"), "dense");
  const MatrixD scores = read_scores(at("run/new"), "dense");
  for (Index i = 0; i < scores.rows(); ++i) {
    const double within = (members.rowwise() - scores.row(i)).rowwise().norm().minCoeff();
    const double outside = std::stod(said("run/new", "outside")[i]);
    EXPECT_GT(outside, 0.1 * within);
    EXPECT_NEAR(std::stod(said("run/new", "distance")[i]) / std::hypot(within, outside), 1, 1e-4);
  }
  fs::remove_all(at("run/new"));
}

TEST_F(Project, StraysAreFlaggedAndGetNoGroup) {
  write_ply(at("strays/broken.ply"), with_end_broken_off(bone(20).mesh));
  write_ply(at("strays/limb.ply"), synthetic_bone({.vertices = 2000, .family = "long"}, 0).mesh);
  write_ply(at("strays/mislabelled.ply"), bone(21).mesh);
  write_text(at("sides.csv"),
             fmt::format("specimen,side\nmislabelled,{}\n", bone(21).left ? "R" : "L"));
  ASSERT_TRUE(ran(project("strays -o odd --groups sides.csv")));
  EXPECT_THAT(said("odd", "status"), Each("flagged"));
  EXPECT_THAT(said("odd", "note"),
              ElementsAre(HasSubstr("broken"), HasSubstr("another bone"), HasSubstr("other side")));
  for (const char* column : {"group", "probability", "typicality"})
    EXPECT_THAT(said("odd", column), Each(""));
  EXPECT_EQ(read_scores(at("odd"), "dense").rows(), 3);
}

TEST_F(Project, ReplacesOnlyItsOwnResults) {
  const std::string one = "members/bone_0001.ply ";
  const auto before = times_of_files(at("run"));
  expect_refusal(project(one + "-o run/."), "holds a run");
  expect_refusal(project(one + "-o run/scores/new"), "the run's own results");
  EXPECT_EQ(times_of_files(at("run")), before);
  write_text(at("mine/specimens.csv"), "my notes");
  expect_refusal(project(one + "-o mine"), "in the way");
  EXPECT_EQ(read_bytes(at("mine/specimens.csv")), "my notes");
  write_text(at("empty.ply"), "");
  expect_refusal(project(one + "empty.ply -o never", 2), "empty.ply");
  EXPECT_FALSE(fs::exists(at("never")));

  write_text(at("again/notes.txt"), "mine");
  ASSERT_TRUE(ran(project(one + "-o again --templates bones/landmarks.csv")));
  expect_refusal(project(one + "-o again --groups again/specimens.csv"), "is input");
  const std::string carried = read_bytes(at("again/landmarks.csv"));
  expect_refusal(project("members/bone_0002.ply -o again"), "results for bone_0001");
  expect_refusal((*job)("landmarks run --templates bones/landmarks.csv -o again"), "a projection");
  EXPECT_EQ(read_bytes(at("again/landmarks.csv")), carried);
  ASSERT_TRUE(ran(project(one + "members/bone_0002.ply -o again --group-by drawer")));
  EXPECT_THAT(column_of(at("again/probabilities.csv"), "group"),
              testing::UnorderedElementsAre("upper", "lower", "upper", "lower"));
  EXPECT_FALSE(fs::exists(at("again/landmarks.csv")));
  EXPECT_TRUE(fs::exists(at("again/notes.txt")));
}

TEST_F(Project, AMembersRowIsNeitherLostNorLentToANamesake) {
  std::string table = "specimen,drawer,scale\n";
  for (int i = 0; i < member_count; ++i)
    table += fmt::format("BONE_{:04},{},2\n", i + 1, i < 2 ? "small" : "large");
  write_text(at("capitals.csv"), table);
  write_ply(at("namesakes/bone_0001.ply"), bone(30).mesh);
  write_ply(at("namesakes/Bone_0002.ply"), bone(31).mesh);
  const std::string command = "namesakes -o named --groups capitals.csv --group-by drawer";
  ASSERT_TRUE(ran(project(command)));
  EXPECT_THAT(column_of(at("named/probabilities.csv"), "group"), testing::Contains("small"));
  EXPECT_THAT(said("named", "area_mm2"), Each(""));
  EXPECT_THAT(read_bytes(at("named/report.html")), HasSubstr("only some of the members"));

  write_text(at("capitals.csv"), "specimen,side\nnobody,L\n");
  expect_refusal(project("namesakes -o named --groups capitals.csv"), "names no new specimen");
}

TEST_F(Project, ABorrowedNetworkDescribesBonesOfTheOtherHandAsBefore) {
  const auto names = said("run", "specimen");
  const auto mirrored = said("run", "mirrored");
  Indices minority;
  std::string command = "run -o second --config small.toml";
  for (int i = 0; i < member_count; ++i) {
    if (mirrored[i] == "0") continue;
    minority.push_back(i);
    command += " members/" + names[i] + ".ply";
  }
  ASSERT_TRUE(ran((*job)(command + " --network run", 2)));
  ASSERT_THAT(said("second", "mirrored"), Each("0"));
  const auto descriptors = [](const char* run, int specimen) {
    return open_analysis(at(run)).read<Matrix>(specimen_path(specimen, "descriptors"));
  };
  // The two runs pose a bone a few degrees apart.
  for (int i = 0; i < std::ssize(minority); ++i)
    EXPECT_TRUE(descriptors("second", i).isApprox(descriptors("run", minority[i]), 0.1F)) << i;

  ASSERT_TRUE(ran((*job)("project second members/" + names[minority[0]] + ".ply -o third")));
  const MatrixD scores = read_scores(at("second"), "conformal");
  EXPECT_LT((read_scores(at("third"), "conformal") - scores.row(0)).norm(),
            0.05 * nearest_other(scores, 0));

  ASSERT_TRUE(ran((*job)(command)));
  EXPECT_FALSE(descriptors("second", 0).isApprox(descriptors("run", minority[0]), 0.1F));
}

TEST_F(Project, ANetworkIsRefusedWhereItCannotServe) {
  ASSERT_TRUE(ran((*job)("synth -n 3 --family long --vertices 2000 -o limbs")));
  const std::string command = "run limbs/meshes -o limb_run --network run ";
  expect_refusal((*job)(command + "--preset fast"), "use none");
  expect_refusal((*job)(command + "--preset paper"), "with anchors");
  expect_refusal((*job)(command + "--config small.toml"), "another kind");
  expect_refusal((*job)("run limbs/meshes -o run --network run"), "would replace");
}

/// Bent and tapered, but its own mirror image in y.
TriangleMesh symmetric_bone(int index) {
  TriangleMesh mesh = icosphere(3);
  for (auto point : mesh.vertices.rowwise()) {
    const double x = point[0];
    point << (1.8 + 0.06 * index) * x, point[1] * (1 + 0.3 * x) * (1 + 0.2 * point[2]),
        0.6 * point[2] + (0.4 + 0.03 * (index % 3)) * x * x;
  }
  return mesh;
}

TEST(ProjectSymmetric, OnlyASideMirrorsAndARunWithoutAnchorsIsRefused) {
  const SmallJob job(1);
  for (int i = 0; i < 5; ++i) write_ply(job / fmt::format("eggs/e{}.ply", i), symmetric_bone(i));
  for (const char* name : {"left", "right", "unknown"})
    write_ply(job / fmt::format("new/{}.ply", name), symmetric_bone(5));
  job.write("sides.csv", "specimen,side\ne0,R\ne1,R\ne2,L\ne3,R\ne4,L\nleft,L\nright,R\n");
  const std::string small = read_bytes(job / "small.toml");
  job.write("fast.toml", "learn = false\n" + small);
  ASSERT_TRUE(ran(job("run eggs -o run --config fast.toml --groups sides.csv")));
  ASSERT_TRUE(ran(job("project run new -o out")));
  EXPECT_THAT(column_of(job / "out/specimens.csv", "mirrored"), ElementsAre("1", "0", "0"));
  EXPECT_THAT(column_of(job / "out/specimens.csv", "status"), Each("ok"));

  job.write("loose.toml", "learn = false\nanchored = false\nfixed_descriptors = \"wks\"\n" + small);
  ASSERT_TRUE(ran(job("run eggs -o run --config loose.toml")));
  const Outcome refused = job("project run new -o out");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.output, HasSubstr("no panel"));
}

}  // namespace
}  // namespace morphvq
