#include <gmock/gmock.h>

#include <algorithm>

#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/io/mesh_writer.hpp"
#include "morphvq/pipeline/inspection.hpp"
#include "morphvq/synth/synth.hpp"
#include "program.hpp"

namespace morphvq {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Six sound bones of one side in millimetres, and one file for each thing that can stand out.
void write_messy_folder(const std::filesystem::path& folder) {
  const auto bone = [](int index) {
    const SyntheticBone made = synthetic_bone({.vertices = 1500}, index);
    TriangleMesh mesh{made.mesh.vertices * made.scale, made.mesh.faces};
    if (made.left) mesh.vertices *= -1;
    if (made.left) mesh.faces.col(1).swap(mesh.faces.col(2));
    return mesh;
  };
  for (int index = 0; index < 6; ++index)
    write_ply(folder / (synthetic_name(index) + ".ply"), bone(index));
  TriangleMesh copy = bone(1);
  copy.vertices = (2 * copy.vertices(Eigen::all, {1, 2, 0})).eval();
  write_ply(folder / "copy.ply", copy);
  write_ply(folder / "holed.ply",
            {bone(6).vertices, bone(6).faces.bottomRows(bone(6).faces.rows() - 1)});
  write_ply(folder / "metres.ply", {bone(7).vertices / 1000, bone(7).faces});
  write_ply(folder / "зеркало 1.ply", {-bone(8).vertices, bone(8).faces});
}

TEST(Inspect, ReportsEveryFileAndNamesWhatStandsOut) {
  const ScratchFolder folder;
  write_messy_folder(folder / "=scans");
  folder.write("=scans/a cut.ply", "ply\nformat ascii 1.0\n");
  const Outcome outcome = run_program(folder.path(), "inspect =scans --csv", 2);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.output, HasSubstr("error: =scans/a cut.ply: the file is truncated"));
  EXPECT_THAT(outcome.output, HasSubstr("file,vertices,faces,"));
  EXPECT_THAT(outcome.output, HasSubstr("\n'=scans/a cut.ply,,,,,,,,,,unusable,"));
  const TriangleMesh first = read_mesh(folder / "=scans/bone_0001.ply");
  const std::string counts =
      std::to_string(first.vertices.rows()) + ',' + std::to_string(first.faces.rows());
  for (const std::string& row : std::vector<std::string>{
           "bone_0001.ply," + counts + ",1,0,0,0,[0-9.]+,LPS,0,ok,,\n",
           "copy.ply[^\n]*a duplicate of bone_0002\n", "holed.ply[^\n]*,ok,holes filled: 1",
           "metres.ply[^\n]*times smaller[^\n]*metres among",
           "зеркало 1.ply[^\n]*,1,check,faces turned outward,of the other side than most\n"}) {
    EXPECT_THAT(outcome.output, testing::ContainsRegex(row));
  }

  std::filesystem::remove(folder / "=scans/a cut.ply");
  folder.write("groups.csv", "specimen;side;scale\nmetres;R;1000\nbone_0001;R;\nЗеркало 1;R;\n");
  const Outcome with_groups = run_program(folder.path(), "inspect =scans --groups groups.csv");
  EXPECT_TRUE(ran(with_groups));
  EXPECT_THAT(with_groups.output,
              HasSubstr("check: its shape is of the other side than the groups"));
  EXPECT_THAT(with_groups.output, HasSubstr("7 ok, 3 to check, 0 unusable"));
  EXPECT_THAT(run_program(folder.path(), "inspect =scans/copy.ply").output, HasSubstr("1 ok"));
}

TEST(Inspect, FindsWhatIsKnownOfTheRealCollections) {
  const char* data = std::getenv("MORPHVQ_DATA");
  if (data == nullptr) GTEST_SKIP() << "MORPHVQ_DATA is not set";
  const auto inspect = [&](const char* name) {
    return inspect_collection(Communicator::self(), {std::filesystem::path(data) / name / "meshes"},
                              {});
  };
  std::vector<std::string> warnings;
  for (const InspectedMesh& mesh : inspect("human_tali").meshes) {
    for (const std::string& text : mesh.warnings) warnings.push_back(mesh.file + ": " + text);
  }
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("110L_F.off: of the other side"),
                                    HasSubstr("20L_F.off: a duplicate"),
                                    HasSubstr("21L_M.off: a duplicate")));
  for (const char* symmetric : {"finch_small", "mouse_skulls"}) {
    for (const InspectedMesh& mesh : inspect(symmetric).meshes) {
      EXPECT_TRUE(mesh.problem.empty() && mesh.warnings.empty() && !mesh.mirrored) << mesh.file;
    }
  }
  const Inspection teeth = inspect("boyer_teeth");
  const auto hands =
      column_of(std::filesystem::path(data) / "boyer_teeth/groups.csv", "handedness");
  ASSERT_EQ(teeth.meshes.size(), hands.size());
  for (std::size_t i = 0; i < hands.size(); ++i) {
    EXPECT_EQ(teeth.meshes[i].mirrored, hands[i] == "A") << teeth.meshes[i].file;
    EXPECT_EQ(teeth.meshes[i].census.openings, 1) << teeth.meshes[i].file;
  }
}

}  // namespace
}  // namespace morphvq
