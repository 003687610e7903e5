#include "morphvq/io/export_folder.hpp"

#include <gmock/gmock.h>

#include "morphvq/io/colours.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "support/input_error.hpp"
#include "support/scratch_folder.hpp"

namespace morphvq {
namespace {

TEST(ExportFolder, RemovesOutdatedExportsAndNothingElse) {
  const ScratchFolder folder;
  announce_exports(folder.path(), {"old\nname.ply", "kept.ply", "never written.ply"});
  for (const char* name : {"old\nname.ply", "kept.ply", "mine.ply"}) folder.write(name, name);

  EXPECT_THAT(input_error_of([&] { announce_exports(folder.path(), {"mine.ply"}); }),
              testing::HasSubstr("mine.ply is in the way"));
  EXPECT_TRUE(std::filesystem::exists(folder / "old\nname.ply"));

  announce_exports(folder.path(), {"kept.ply", "new.ply"});
  EXPECT_FALSE(std::filesystem::exists(folder / "old\nname.ply"));
  EXPECT_TRUE(std::filesystem::exists(folder / "kept.ply"));
  EXPECT_EQ(read_bytes(folder / "mine.ply"), "mine.ply");
}

TEST(ExportFolder, MakesStemsSafeAndDistinct) {
  EXPECT_THAT(
      safe_file_stems({"../a b", "Pan", "pan", "pan_3", "-rf", "", "<b>é</b>", "=1+1"}),
      testing::ElementsAre("___a_b", "Pan", "pan_3", "pan_3_4", "_-rf", "_", "_b_é__b_", "_1_1"));
  std::string long_name = "x";
  for (int i = 0; i < 200; ++i) long_name += "é";
  EXPECT_THAT(safe_file_stems({long_name, long_name}),
              testing::ElementsAre(long_name.substr(0, 159), long_name.substr(0, 159) + "_2"));
}

TEST(HeatColours, DarkenSteadilyAwayFromZero) {
  for (const float end : {-1.0F, 1.0F}) {
    const Matrix colours = heat_colours(Vector::LinSpaced(21, 0, end)).cast<float>();
    const Vector luma = colours * Eigen::Vector3f(0.21F, 0.72F, 0.07F);
    EXPECT_LT((luma.tail(20) - luma.head(20)).maxCoeff(), 0);
    EXPECT_GT(end * (colours(10, 0) - colours(10, 2)), 100);
  }
}

}  // namespace
}  // namespace morphvq
