#include <gmock/gmock.h>

#include "morphvq/analysis/records.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/pipeline/checkpoints.hpp"
#include "program.hpp"

// The runs in stored_runs/ were written by earlier versions, and the tables beside each analysis.h5
// say what it held then. If a change breaks these tests, it breaks users' runs: mend the change.
namespace morphvq {
namespace {

std::vector<std::string> stored_run_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(MORPHVQ_STORED_RUNS)) {
    if (entry.is_directory()) names.push_back(entry.path().filename());
  }
  return names;
}

class StoredRun : public testing::TestWithParam<std::string> {
 protected:
  StoredRun() {
    std::filesystem::copy(std::filesystem::path(MORPHVQ_STORED_RUNS) / GetParam(), run(),
                          std::filesystem::copy_options::recursive);
  }
  [[nodiscard]] std::filesystem::path run() const { return scratch_ / "run"; }
  [[nodiscard]] Outcome program(const std::string& arguments) const {
    return run_program(scratch_.path(), arguments);
  }

 private:
  ScratchFolder scratch_;
};

TEST_P(StoredRun, HoldsWhatItsTablesSay) {
  const Store analysis = open_analysis(run());
  const auto areas = column_of(run() / "specimens.csv", "area");
  const auto mirrored = column_of(run() / "specimens.csv", "mirrored");
  EXPECT_EQ(analysis.read<InputRecord>("input").names,
            column_of(run() / "specimens.csv", "specimen"));
  for (int i = 0; i < std::ssize(areas); ++i) {
    const auto surface = analysis.read<SpecimenSurface>(specimen_path(i, "surface"));
    EXPECT_NEAR(surface_area(surface.original) / std::stod(areas[i]), 1, 1e-6);
    EXPECT_NEAR(surface_area(surface.mesh), 1, 1e-6);
    EXPECT_EQ(analysis.read<SpecimenSummary>(specimen_path(i, "summary")).mirrored,
              mirrored[i] == "1");
  }
  for (const auto& table : std::filesystem::directory_iterator(run() / "scores")) {
    const std::string kind = table.path().stem();
    // The tables are in single precision.
    EXPECT_TRUE(analysis.read<MatrixD>("components/" + kind + "/scores")
                    .isApprox(read_scores(run(), kind), 1e-6))
        << kind;
  }
}

TEST_P(StoredRun, CarriesLandmarks) {
  // Edges here are 0.05 long, and points placed at random would be 0.35 away.
  EXPECT_LT(carried_error(run(), read_landmarks({run() / "landmarks.csv"}), 1), 0.05);
}

TEST_P(StoredRun, GivesStatisticsAndMaps) {
  const auto names = column_of(run() / "specimens.csv", "specimen");
  ASSERT_TRUE(ran(program("stats run --groups run/groups.csv --group-by group -o run/stats")));
  EXPECT_THAT(read_bytes(run() / "stats/report.html"), testing::HasSubstr(names.back()));
  EXPECT_THAT(column_of(run() / "stats/classification.csv", "variables"),
              testing::Contains("conformal"));
  ASSERT_TRUE(ran(program("map run " + names.front() + ' ' + names.back() + " -o run/map")));
  EXPECT_FALSE(std::filesystem::is_empty(run() / "map"));
}

TEST_P(StoredRun, PlacesAnotherMeshOfAMemberOnIt) {
  ASSERT_TRUE(ran(program("synth -n 1 --vertices 700 -o new")));
  ASSERT_TRUE(ran(program("project run new/meshes -o run/placed")));
  EXPECT_EQ(column_of(run() / "placed/nearest.csv", "member").front(), "bone_0001");
}

TEST(StoredCheckpoint, OfFormat1IsFoundAndReadByAnyRelease) {
  const ScratchFolder run;
  const int record = 7;
  const std::array<RecordPlace, 2> index{
      {{0, 4, 0x57ae44811628c14cU}, {4, 24, 0xd3b720a89be4139dU}}};
  std::filesystem::create_directory(run / "checkpoints");
  run.write("checkpoints/number-f59e8c101b5cc1e45ee56e77d6adb750.mvq",
            std::string(reinterpret_cast<const char*>(&record), sizeof record) +
                std::string(reinterpret_cast<const char*>(index.data()), sizeof index));
  EXPECT_EQ(Checkpoints(run.path()).named<int>("number", "input", "a number").load(), record);
}

INSTANTIATE_TEST_SUITE_P(Every, StoredRun, testing::ValuesIn(stored_run_names()),
                         [](const auto& stored) { return stored.param; });

}  // namespace
}  // namespace morphvq
