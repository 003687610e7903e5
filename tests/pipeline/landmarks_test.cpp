#include <gmock/gmock.h>

#include "morphvq/io/file_bytes.hpp"
#include "program.hpp"

namespace morphvq {
namespace {

using testing::HasSubstr;

TEST(LandmarkCommands, WriteEveryFormatAndAgreeAcrossRanks) {
  const SmallJob job(6);
  auto sets = read_landmarks({job / "bones/landmarks.csv"});
  job.write("sliders.csv", "slide\n" + sets[0].labels[0] + '\n');
  const std::string manual = "--landmarks bones/landmarks.csv --semilandmarks sliders.csv";
  ASSERT_TRUE(ran(job.analyse("run", "--preset fast " + manual)));
  ASSERT_TRUE(ran(job("stats run -o again " + manual, 2)));
  EXPECT_EQ(column_of(job / "run/scores/manual.csv", "specimen").size(), 6U);
  for (const std::string file : {"scores/manual.csv", "statistics/landmark_errors.csv"}) {
    EXPECT_EQ(read_bytes(job / "run" / file), read_bytes(job / "again" / file));
  }

  sets.resize(3);
  sets[1].points.row(0).swap(sets[1].points.row(1));
  write_landmarks(job / "given.csv", sets);
  const Outcome outcome = job("landmarks run --templates given.csv -o out", 2);
  ASSERT_TRUE(ran(outcome));
  EXPECT_THAT(outcome.output, HasSubstr("The template bone_0002 is left out"));
  EXPECT_GT(std::stod(column_of(job / "out/landmarks.csv", "uncertainty").back()), 0);
  const Points last = read_landmarks({job / "out/landmarks.csv"}).back().points;
  for (const char* other : {"landmarks.tps", "landmarks_wide.csv", "markups"}) {
    EXPECT_EQ(read_landmarks({job / "out" / other}).back().points, last) << other;
  }
  EXPECT_THAT(job("landmarks run --templates out/markups -o out").output,
              HasSubstr("would replace"));
  EXPECT_THAT(job("landmarks run --suggest 2").output, testing::MatchesRegex("(bone_000.\n){2}"));
}

}  // namespace
}  // namespace morphvq
