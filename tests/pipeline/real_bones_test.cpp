// These need real scans, which are other people's and not in the project: see tests/run.sh.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>

#include "morphvq/analysis/records.hpp"
#include "morphvq/base/random.hpp"
#include "morphvq/io/mesh_files.hpp"
#include "morphvq/io/mesh_writer.hpp"
#include "program.hpp"

namespace morphvq {
namespace {

class RealBones : public testing::Test {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("MORPHVQ_DATA");
    if (folder == nullptr) GTEST_SKIP() << "MORPHVQ_DATA is not set";
    data_ = std::filesystem::absolute(folder);
  }

  [[nodiscard]] Outcome analyse(const std::string& collection, const std::string& preset) const {
    return run_program(
        scratch_.path(),
        "run '" + (data_ / collection / "meshes").string() + "' -o run --preset " + preset, 2);
  }
  [[nodiscard]] std::vector<std::string> specimens(const std::string& column) const {
    return column_of(scratch_ / "run/specimens.csv", column);
  }

  /// The copy is the stored remeshed surface, so it has another pose, size and triangulation.
  void expect_a_copy_at_home_and_a_mandible_flagged(const std::string& first_member) const {
    write_ply(scratch_ / "new/a_copy.ply",
              open_analysis(scratch_ / "run").read<TriangleMesh>(specimen_path(0, "surface/mesh")));
    const auto mandible = find_meshes({data_ / "mouse_mandibles/meshes"}).files.at(0);
    std::filesystem::copy(mandible, scratch_ / ("new/mandible" + mandible.extension().string()));
    ASSERT_TRUE(ran(run_program(scratch_.path(), "project run new -o out")));
    EXPECT_THAT(column_of(scratch_ / "out/specimens.csv", "status"),
                testing::ElementsAre("ok", "flagged"));
    EXPECT_EQ(column_of(scratch_ / "out/nearest.csv", "member").front(), first_member);
    const auto distances = column_of(scratch_ / "out/nearest.csv", "distance");
    EXPECT_LT(std::stod(distances.at(0)), std::stod(distances.at(1)) / 3);
  }

  std::filesystem::path data_;
  ScratchFolder scratch_;
};

TEST_F(RealBones, TeethOfBothSidesCorrespond) {
  ASSERT_TRUE(ran(analyse("boyer_teeth", "default")));
  const auto names = specimens("specimen");
  const auto mirrored = specimens("mirrored");
  const auto labelled = column_of(data_ / "boyer_teeth/groups.csv", "specimen");
  const auto hands = column_of(data_ / "boyer_teeth/groups.csv", "handedness");
  for (std::size_t i = 0; i < labelled.size(); ++i) {
    const auto row = std::find(names.begin(), names.end(), labelled[i]) - names.begin();
    EXPECT_EQ(mirrored.at(row), hands[i] == "A" ? "1" : "0") << labelled[i];
  }

  const auto truth = read_landmarks({data_ / "boyer_teeth/landmarks.csv"});
  constexpr int draws = 5;
  double from_one = 0;
  double from_five = 0;
  for (int draw = 0; draw < draws; ++draw) {
    std::vector<LandmarkSet> shuffled;
    const auto count = static_cast<int>(truth.size());
    for (const int i : Random(0, "templates", draw).distinct(count, count))
      shuffled.push_back(truth[i]);
    from_one += carried_error(scratch_ / "run", shuffled, 1) / draws;
    from_five += carried_error(scratch_ / "run", shuffled, 5) / draws;
  }
  EXPECT_LT(from_one, 0.045);
  EXPECT_LT(from_five, 0.029);
  EXPECT_THAT(specimens("status"), testing::Each("ok"));

  ASSERT_TRUE(
      ran(run_program(scratch_.path(), "stats run --group-by family --groups '" +
                                           (data_ / "boyer_teeth/groups.csv").string() + "'")));
  const auto table = scratch_ / "run/classification.csv";
  ASSERT_EQ(column_of(table, "variables").front(), "conformal");
  const auto classifiers = column_of(table, "classifier");
  const auto row = std::ranges::find(classifiers, "logistic") - classifiers.begin();
  EXPECT_GE(std::stod(column_of(table, "accuracy").at(row)), 0.95);
  expect_a_copy_at_home_and_a_mandible_flagged(names.front());
}

TEST_F(RealBones, DirtySymmetricSkullsAreNotMirroredAndDoNotCollapse) {
  ASSERT_TRUE(ran(analyse("mouse_skulls", "fast")));
  EXPECT_THAT(specimens("mirrored"), testing::Each("0"));
  // 0.006 √area is 0.23 mm.
  EXPECT_LT(
      carried_error(scratch_ / "run", read_landmarks({data_ / "mouse_skulls/landmarks.csv"}), 5),
      0.006);
}

}  // namespace
}  // namespace morphvq
