#include "morphvq/io/file_stems.hpp"

#include <gmock/gmock.h>

#include "morphvq/io/colours.hpp"

namespace morphvq {
namespace {

TEST(FileStems, AreSafeAndDistinct) {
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
