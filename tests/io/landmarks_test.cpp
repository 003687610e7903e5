#include "morphvq/io/landmarks.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "morphvq/base/random.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/landmark_writers.hpp"
#include "morphvq/io/semilandmarks.hpp"
#include "morphvq/io/table.hpp"
#include "support/input_error.hpp"
#include "support/landmark_sets.hpp"
#include "support/scratch_folder.hpp"

namespace morphvq {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Names and contents.
using TextFiles = std::vector<std::pair<std::string, std::string>>;

LandmarkCollection collection_from(const TextFiles& files) {
  const ScratchFolder folder;
  for (const auto& [name, text] : files) folder.write(name, text);
  return read_landmark_collection({folder.path()});
}

/// Point i lies at (i, 0, 0), whatever its label.
std::string fcsv_with(const std::vector<std::string>& labels) {
  std::string text = "# Markups fiducial file version = 5.6\n# CoordinateSystem = LPS\n";
  for (std::size_t i = 0; i < labels.size(); ++i) {
    text += fmt::format("{0},{0},0,0,0,0,0,1,1,1,0,{1},,\n", i, labels[i]);
  }
  return text;
}

std::vector<double> x_coordinates(const GivenLandmarks& given) {
  return {given.points.col(0).begin(), given.points.col(0).end()};
}

TEST(LandmarkFormats, AllGiveTheSamePointsAndLeaveOutTheMissingOne) {
  const TextFiles files{
      {"pan.fcsv",
       "# Markups fiducial file version = 5.6\n# CoordinateSystem = LPS\n"
       "1,1.5,-2,3,0,0,0,1,1,1,0,\"beak, tip\",,\r,2,0\n2,0,0,0,0,0,0,1,1,1,0,b,,\r,3,0\n"
       "3,4,5,6,0,0,0,1,1,1,0,c,,\n"},
      {"pan.FCSV", "#  CoordinateSystem  =  0\r\n1,-1.5,2,3\r\n2,NA,NA,NA\r\n3,-4,-5,6\r\n"},
      {"pan.fcsv", "a,-1.5,2,3,1,1\nb,,,,1,1\nc,-4,-5,6,1,1\n"},
      {"pan.mrk.json",
       R"({"markups": [{"coordinateSystem": "RAS", "controlPoints": [{"position": [-1.5, 2, 3]},
           {"position": "", "positionStatus": "missing"}]},
           {"type": "ROI", "controlPoints": [{"position": [0, 0, 0]}]},
           {"type": "Curve", "controlPoints": [{"position": [4, 5, 6]}]}]})"},
      {"pan.tps", "LM3=3\n3 -4 6\n-1 -1 -1\n8 10 12\nIMAGE=C:\\a.jpg\nID=0\nSCALE=0,5\n"},
      {"pan.tps", "lm=2\tx\r1,5\t-2\t3\rNA NA NA\rCURVES=1\rPOINTS=1\r4 5 6\rCOMMENT=a=b\r"},
      {"pan.pts", "Version 1.0\n3\nS000 1.5e+000 -2 3\nS001 9999 9999 9999\nS002 4 5 6\n"},
      {"pan.nts", "\"a comment\n1 3 3 1 -999 dim=3\n1.5 -2 3\n-999 -999 -999\n4 5 6\n"},
      {"pan.dta", "1 1L 9 1 9999 Dim=3\n\nmy pan\n\n1.5 -2 3 9999\n9999 9999 4 5 6\n"},
      {"pan.txt",
       "[Individuals]\n1\n[landmarks]\t\t\n3\n[dimensions]\n3\n[rawpoints]\n'#1\n1.5 -2 3\n"
       "NA NA NA\n4 5 6\n[wireframe]\n1 2\n"},
      {"pan.pp",
       R"(<!DOCTYPE PickedPoints><PickedPoints><point z="3" name="a" x="1.5" y="-2" active="1"/>
          <point x="0" y="0" z="0" active="0"/><point x="4" y="5" z="6"/></PickedPoints>)"},
      {"pan.landmarkAscii",
       "# Avizo 3D ASCII 2.0\ndefine Markers 3\nMarkers { float[3] Coordinates } @1\n"
       "Markers { byte Types } @2\n@1\n1.5 -2 3\nnan nan nan\n4 5 6\n@2\n0\n0\n0\n"},
      {"pan.csv", "\xEF\xBB\xBFX;Y;Z\r\n1,5;-2;3\r\nNA;NA;NA\r\n4;5;6\r\n"},
      {"pan.csv", "label,r,a,s,defined\nF-1,-1.5,2,3,1\nF-2,0,0,0,0\nF-3,-4,-5,6,1\n"},
      {"pan.csv", "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2,3\n\"2\",NA,NA,NA\n\"3\",4,5,6\n"},
      {"pan.particles", "1.5  -2 3 \nNA NA NA\n4 5 6\n"},
      {"all.csv", "ID,x,y,z\npan,1.5,-2,3\npan,,,\npan,4,5,6\n"},
      {"all.csv",
       "Skulls\n\n,genus.x,1.X,1.Y,1.Z,2.X,2.Y,2.Z,3.X,3.Y,3.Z,Specimen\n"
       "1,Pan,1.5,-2,3,,,,4,5,6,pan\n"},
      {"all.csv", "\"\",x1,x2,x3,y1,y2,y3,z1,z2,z3\npan,1.5,NA,4,-2,NA,5,3,NA,6\n"},
      {"all.txt", "pan\t1,5\t-2\t3\tNA\tNA\tNA\t4\t5\t6\n"}};
  for (const auto& file : files) {
    SCOPED_TRACE(file.second);
    const LandmarkCollection read = collection_from({file});
    ASSERT_EQ(read.specimens.size(), 1U);
    EXPECT_EQ(read.specimens[0].names[0], "pan");
    ASSERT_THAT(read.specimens[0].labels, ElementsAre(0, 2));
    EXPECT_EQ(read.specimens[0].points, (Points{{1.5, -2, 3}, {4, 5, 6}}));
  }
}

TEST(LandmarkFormats, FaultsAreNamedAndAbsurdCountsRefused) {
  const std::vector<std::array<std::string, 3>> faults{
      {"a.tps", "LM=2\n1 2\n3 4\n", "line 2: a point has 2 coordinates"},
      {"a.tps", "LM3=2\n1 2 3\nID=a\n", "line 1: 2 points are declared, but 1 follow"},
      {"a.tps", "LM3=1000000000\n", "a count of up to 100000"},
      {"a.tps", "LM3=1\n1 2 3\nSCALE=\n", "line 3: SCALE"},
      {"a.tps", "LM3=1\n1 2 1e200\n", "a coordinate is beyond"},
      {"a.pts", "Version 1.0\n1\nS0 1 2 3mm\n", "line 3: \"3mm\" is not a coordinate"},
      {"a.nts", "1 9000000L 300000 0 DIM=3\na\n1 2 3\n", "but 4 follow"},
      {"a.nts", "1 1 6 0 DIM=2\n1 2 3 4 5 6\n", "not three-dimensional"},
      {"a.txt", "[individuals]\n9000000\n[landmarks]\n90000\n[rawpoints]\n1 2 3\n", "but 1 follow"},
      {"a.fcsv", "# CoordinateSystem = 2\n1,1,2,3\n", "line 1: the coordinate system is \"2\""},
      {"a.mrk.json", R"({"markups": [{"controlPoints": [{"position": [1, 2)",
       "not a whole markups"},
      {"a.pp", "<PickedPoints>\n<point x=", "line 2: not whole XML"},
      {"a.am", "# Avizo BINARY 2.0\ndefine Markers 1\n\xFF", "binary landmarks"},
      {"a.csv", "specimen,landmark,x,y\na,1,2,3\n", "no column named z"},
      {"a.csv", "1,2,3\n4,5\n", "line 2: the row has 2 cells"},
      {"a.csv", "specimen,mass,length,age\na,1,2,3\n", "found no landmarks"}};
  for (const auto& fault : faults) {
    const ScratchFolder folder;
    EXPECT_THAT(input_error_of([&] { return read_landmarks({folder.write(fault[0], fault[1])}); }),
                testing::AllOf(HasSubstr(fault[0]), HasSubstr(fault[2])));
  }
}

TEST(LandmarkLabels, GeneratedOrAbsentOnesCorrespondByOrder) {
  const LandmarkCollection read = collection_from({{"a.fcsv", fcsv_with({"F-1", "F-2", "F-4"})},
                                                   {"b.fcsv", fcsv_with({"b-1", "b-2", "b-3"})},
                                                   {"c.fcsv", fcsv_with({"LM1", "LM2", "LM3"})},
                                                   {"d.fcsv", fcsv_with({"1", "2", "3"})},
                                                   {"e.tps", "LM3=3\n0 0 0\n1 0 0\n2 0 0\n"},
                                                   {"groups.csv", "specimen,genus\na,Pan\n"},
                                                   {".hidden.tps", "?"},
                                                   {"a.ply", "?"}});
  EXPECT_EQ(read.labels.size(), 3U);
  ASSERT_EQ(read.specimens.size(), 5U);
  for (const GivenLandmarks& given : read.specimens) {
    EXPECT_THAT(x_coordinates(given), ElementsAre(0, 1, 2)) << given.origin;
  }
  EXPECT_THAT(read.passed_over, ElementsAre(HasSubstr("groups.csv")));
}

TEST(LandmarkLabels, NamesCorrespondInAnyOrderAndMayBeLacking) {
  const LandmarkCollection read = collection_from(
      {{"a.fcsv", fcsv_with({"tip", "base"})}, {"b.fcsv", fcsv_with({"base", "rim", "tip"})}});
  EXPECT_THAT(read.labels, ElementsAre("base", "rim", "tip"));
  EXPECT_THAT(read.specimens[0].labels, ElementsAre(0, 2));
  EXPECT_THAT(x_coordinates(read.specimens[0]), ElementsAre(1, 0));

  const LandmarkCollection numbered =
      collection_from({{"a.csv", "specimen,landmark,x,y,z\na,2,1,0,0\na,1,0,0,0\n"},
                       {"b.fcsv", fcsv_with({"F-1", "F-2"})}});
  EXPECT_EQ(numbered.specimens[0].points, numbered.specimens[1].points);
}

TEST(LandmarkLabels, DoubtfulCorrespondenceIsRefused) {
  const std::string named = fcsv_with({"tip", "base"});
  const std::vector<std::pair<TextFiles, std::string>> faults{
      {{{"a.fcsv", fcsv_with({"F-1", "F-2"})}, {"b.fcsv", fcsv_with({"F-1"})}}, "lists 1 points"},
      {{{"a.fcsv", named}, {"b.fcsv", fcsv_with({"tip", "Base"})}}, "\"Base\" is not in"},
      {{{"a.fcsv", named}, {"b.fcsv", fcsv_with({"base", "tip"})}, {"c.fcsv", fcsv_with({"", ""})}},
       "different orders"},
      {{{"a.fcsv", named}, {"a.txt", "1 2 3\n4 5 6\n"}}, "already has landmarks"}};
  for (const auto& fault : faults) {
    EXPECT_THAT(input_error_of([&] { return collection_from(fault.first); }),
                HasSubstr(fault.second));
  }
}

TEST(LandmarkWriters, AnyPointsReadBackExactly) {
  for (int trial = 0; trial < 20; ++trial) {
    Random random(trial, "landmark round trip");
    const int count = 1 + random.below(30);
    const double size = std::pow(10, random.uniform(-9, 9));
    std::vector<LandmarkSet> sets(2 + random.below(4));
    for (std::size_t i = 0; i < sets.size(); ++i) {
      sets[i].specimen = fmt::format("{}.骨 {}", trial, i);
      sets[i].points = Points::NullaryExpr(count, 3, [&] { return size * random.normal(); });
      for (int j = 0; j < count; ++j) sets[i].labels.push_back(fmt::format("=\"{}\", \\é", j));
    }
    const ScratchFolder folder;
    write_landmarks(folder / "long.csv", sets, {sets.size(), VectorD::Ones(count)});
    write_wide_csv(folder / "wide.csv", sets);
    write_tps(folder / "all.tps", sets);
    for (const auto& set : sets)
      write_markups(folder / "markups" / (set.specimen + ".mrk.json"), set);
    for (const std::string name : {"long.csv", "markups", "wide.csv", "all.tps"}) {
      const std::vector<LandmarkSet> read = read_landmarks({folder / name});
      ASSERT_EQ(read.size(), sets.size()) << name;
      for (std::size_t i = 0; i < sets.size(); ++i) {
        EXPECT_EQ(read[i].specimen, sets[i].specimen) << name;
        EXPECT_EQ(read[i].points, sets[i].points) << name;
        EXPECT_EQ(read[i].labels == sets[i].labels, name == "long.csv" || name == "markups");
      }
    }
  }
}

TEST(LandmarkWriters, KeepToWhatGeomorphAndMorphoJRead) {
  const ScratchFolder folder;
  LandmarkSet set{"=SCALE,1", {"tip"}, Points{{1.5, -2, 3}}};
  write_tps(folder / "a.tps", {set});
  write_wide_csv(folder / "a.csv", {set});
  EXPECT_EQ(read_bytes(folder / "a.tps"), "LM3=1\n1.5 -2 3\nID=%3D%53CALE,1\nSCALE=1\n");
  EXPECT_EQ(read_bytes(folder / "a.csv"), "specimen,x1,y1,z1\n'=%53CALE%2C1,1.5,-2,3\n");
  EXPECT_THROW(write_tps(folder / "b.tps", {set, {}}), std::invalid_argument);
  set.points(0, 0) = std::nan("");
  EXPECT_THROW(write_markups(folder / "a.mrk.json", set), std::domain_error);
}

TEST(Semilandmarks, ComeFromATableAndFromDescriptions) {
  const LandmarkCollection landmarks = collection_from(
      {{"a.fcsv", fcsv_with({"a", "b", "c", "d"}) + "5,0,0,0,0,0,0,1,1,1,0,e,Semi,\n"}});
  const auto sliders_from = [&](std::string_view text) {
    return read_semilandmarks(ScratchFolder().write("sliders.csv", text), landmarks);
  };
  const Semilandmarks sliders = sliders_from("\"before\",\"slide\",\"after\"\n1,b,3\nNA,4,\n");
  EXPECT_THAT(sliders.on_curves, ElementsAre(testing::FieldsAre(0, 1, 2)));
  EXPECT_THAT(sliders.on_surface, ElementsAre(3, 4));
  EXPECT_THAT(input_error_of([&] { return sliders_from("slide\n6\n"); }),
              HasSubstr("line 2: there is no landmark \"6\""));
  EXPECT_THAT(input_error_of([&] { return sliders_from("before,slide,after\n1,2,\n"); }),
              HasSubstr("three different landmarks"));
}

TEST(LandmarkFormats, FilesOfRealProgramsReadAsExpected) {
  const char* data = std::getenv("MORPHVQ_DATA");
  if (data == nullptr) GTEST_SKIP() << "MORPHVQ_DATA is not set";
  const auto folder = std::filesystem::path(data) / "formats";
  const Table expected = read_table(folder / "expected.csv", {"file"});
  int checked = 0;
  for (const TableRow& row : expected.rows) {
    const auto cell = [&](const char* name) { return row.cells[expected.column(name)]; };
    if (cell("landmarks").empty()) continue;
    SCOPED_TRACE(cell("file"));
    const LandmarkCollection read = read_landmark_collection({folder / cell("file")});
    EXPECT_EQ(read.specimens.size(), std::stoul(cell("specimens")));
    EXPECT_EQ(read.labels.size(), std::stoul(cell("landmarks")));
    Point first(std::stod(cell("x")), std::stod(cell("y")), std::stod(cell("z")));
    if (cell("space") == "RAS") first.head<2>() *= -1;
    EXPECT_TRUE(read.specimens[0].points.row(0).isApprox(first, 1e-8));  // The table has 9 digits.
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

}  // namespace
}  // namespace morphvq
