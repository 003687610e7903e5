#include <gmock/gmock.h>

#include "morphvq/io/file_bytes.hpp"
#include "program.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;

void expect_refusal(const Outcome& outcome, const std::vector<std::string>& mentions) {
  EXPECT_EQ(outcome.status, 2) << outcome.output;
  for (const std::string& words : mentions) EXPECT_THAT(outcome.output, testing::HasSubstr(words));
  EXPECT_EQ(outcome.output.find("error:"), outcome.output.rfind("error:")) << "one rank reports";
}

TEST(BadInput, EveryProblemIsListedBeforeAnyWork) {
  const SmallJob job(4);
  const std::string good = read_bytes(job / "bones/meshes/bone_0001.ply");
  job.write("bones/meshes/empty.stl", "");
  job.write("bones/meshes/cut.ply", good.substr(0, good.size() / 2));
  job.write("bones/meshes/prose.obj", "not a mesh\n");
  job.write("bones/meshes/line.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n2 0 0\n3 0 1 2\n");
  job.write("more/bone_0002.ply", good);
  job.write("sides.csv", "specimen,side\nbone_0001,upper\n");
  for (const int ranks : {1, 3}) {
    expect_refusal(
        job("run bones/meshes more absent --groups sides.csv -o run", ranks),
        {"empty.stl", "cut.ply", "prose.obj", "line.off", "more/bone_0002.ply", "absent", "upper"});
    EXPECT_FALSE(fs::exists(job / "run"));
  }
}

TEST(BadInput, TwoSpecimensAreTooFew) {
  expect_refusal(SmallJob(2).analyse("run", "", 3), {"at least 3"});
}

TEST(BadInput, ARunOfOtherInputIsNotOverwritten) {
  const SmallJob job(4);
  ASSERT_TRUE(ran(job.analyse("run", "--preset fast")));
  const std::string before = read_bytes(job / "run/analysis.h5");
  ASSERT_TRUE(ran(job("synth -n 4 --vertices 2000 --seed 1 -o bones")));
  expect_refusal(job.analyse("run", "--preset fast", 2), {"other input", "bone_0001", "-o"});
  EXPECT_TRUE(read_bytes(job / "run/analysis.h5") == before);

  job.write("mine/specimens.csv", "my own list");
  expect_refusal(job.analyse("mine"), {"specimens.csv"});
  EXPECT_EQ(read_bytes(job / "mine/specimens.csv"), "my own list");
  expect_refusal(job.analyse("small.toml"), {"cannot write"});
}

TEST(BadInput, FaultsInTheCommandOrTheSettingsAreNamed) {
  const SmallJob job(3);
  expect_refusal(job("run bones/meshes", 2), {"--output"});
  expect_refusal(job.analyse("run", "--preset quick"), {"quick"});
  job.write("typo.toml", "vertices = 'many'\n[zoomout]\nstpe = 2\n");
  expect_refusal(job("run bones/meshes --config typo.toml -o run", 2),
                 {"line 1: vertices", "line 3", "zoomout.stpe"});
  job.write("range.toml", "zoomout.last_size = 400\n");
  expect_refusal(job("run bones/meshes --config range.toml -o run"), {"zoomout.last_size is 400"});
}

TEST(BadInput, TemplatesMustBelongToTheRunAndLieOnTheirBones) {
  const SmallJob job(4);
  expect_refusal(job("landmarks run --templates bones/landmarks.csv -o out"),
                 {"no finished analysis"});
  ASSERT_TRUE(ran(job.analyse("run", "--preset fast")));
  auto sets = read_landmarks({job / "bones/landmarks.csv"});
  sets[0].specimen = "stranger";
  sets[1].points.leftCols(2) *= -1;
  write_landmarks(job / "given.csv", sets);
  expect_refusal(job("landmarks run --templates given.csv -o out", 2),
                 {"stranger", "bone_0002", "RAS"});
  expect_refusal(job("landmarks run --templates bones/landmarks.csv -o bones"), {"would replace"});
}

}  // namespace
}  // namespace morphvq
