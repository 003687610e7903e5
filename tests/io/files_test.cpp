#include <gmock/gmock.h>

#include "morphvq/io/atomic_file.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/mesh_files.hpp"
#include "morphvq/io/specimen_names.hpp"
#include "support/scratch_folder.hpp"

namespace morphvq {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(MeshFiles, SortsBySpecimenAndPassesOverUnrelatedFiles) {
  const ScratchFolder folder;
  for (const char* name : {"in/c.1.STL", "in/a.ply", "in/._a.ply", "in/a.mtl", "in/a.surf",
                           "in/a.ply.gz", "in/groups.csv", "in/old.ply/d.ply", "other/b.obj"}) {
    folder.write(name, "");
  }
  const MeshFiles found = find_meshes({folder / "in", folder / "other/b.obj"});
  EXPECT_THAT(found.problems, testing::IsEmpty());
  EXPECT_THAT(found.files,
              ElementsAre(folder / "in/a.ply", folder / "other/b.obj", folder / "in/c.1.STL"));
}

TEST(MeshFiles, ListsEveryProblem) {
  const ScratchFolder folder;
  for (const char* name : {"in/a.ply", "in/a.stl", "in/b.GLB", "in/c.ply.gz", "bare/notes.txt"}) {
    folder.write(name, "");
  }
  const MeshFiles found =
      find_meshes({folder / "absent", folder / "bare", folder / "bare/notes.txt", folder / "in"});
  EXPECT_THAT(found.problems,
              ElementsAre(HasSubstr("absent: no such"), HasSubstr("bare: the folder holds no"),
                          HasSubstr("notes.txt: only PLY"), HasSubstr("b.GLB: only PLY"),
                          HasSubstr("c.ply.gz: only PLY"),
                          testing::ContainsRegex("a.ply and .*a.stl: 2 specimens")));
}

TEST(MeshFiles, RefusesTooManySpecimens) {
  const ScratchFolder folder;
  const auto first = folder.write("0.ply", "");
  for (std::size_t i = 1; i < max_specimens; ++i) {
    std::filesystem::create_hard_link(first, folder / (std::to_string(i) + ".ply"));
  }
  EXPECT_EQ(find_meshes({folder.path()}).files.size(), max_specimens);
  folder.write("last.ply", "");
  EXPECT_THAT(find_meshes({folder.path()}).problems, ElementsAre(HasSubstr("over the limit")));
}

TEST(SpecimenNames, PrefersTheExactNameAndNeverGuesses) {
  const std::vector<std::string> names{"Pan", "pan", "pan.ply", "C.Parvulus", "C"};
  EXPECT_EQ(find_specimen(names, "pan"), 1);
  EXPECT_EQ(find_specimen(names, "pan.ply"), 2);
  EXPECT_EQ(find_specimen(names, "Pan.STL"), 0);
  EXPECT_EQ(find_specimen(names, "c.parvulus.obj"), 3);
  EXPECT_EQ(find_specimen({"cra\u0302ne 1", "crane 1"}, "CR\u00c2NE 1.vtk"), 0);
  EXPECT_EQ(find_specimen({"0120", "0012"}, "12"), 1);
  EXPECT_EQ(find_specimen({"012", "0012"}, "12"), std::nullopt);
  EXPECT_EQ(find_specimen(names, "PAN"), std::nullopt);
  EXPECT_EQ(find_specimen(names, "C.Pauper"), std::nullopt);
}

TEST(AtomicFile, MakesFoldersAndReplacesTheFile) {
  const ScratchFolder folder;
  write_text(folder / "a/b/file", "the first text");
  write_text(folder / "a/b/file", "second");
  EXPECT_EQ(read_bytes(folder / "a/b/file"), "second");
}

TEST(AtomicFile, AFailedWriterLeavesTheOldFileAndNothingElse) {
  const ScratchFolder folder;
  const auto file = folder.write("file", "old");
  const auto fail_halfway = [&](const std::filesystem::path& aside) {
    std::ofstream(aside) << "half";
    EXPECT_EQ(read_bytes(file), "old");
    throw std::runtime_error("interrupted");
  };
  EXPECT_THROW(write_atomically(file, fail_halfway), std::runtime_error);
  EXPECT_EQ(read_bytes(file), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

}  // namespace
}  // namespace morphvq
