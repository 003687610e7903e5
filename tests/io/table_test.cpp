#include "morphvq/io/table.hpp"

#include <gmock/gmock.h>

#include <limits>

#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/groups.hpp"
#include "morphvq/io/landmarks.hpp"
#include "support/input_error.hpp"
#include "support/landmark_sets.hpp"
#include "support/scratch_folder.hpp"

namespace morphvq {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Groups groups_from(std::string_view text) {
  return read_groups(ScratchFolder().write("groups.csv", text));
}

std::vector<LandmarkSet> landmarks_from(std::string_view text) {
  return read_landmarks({ScratchFolder().write("landmarks.csv", text)});
}

std::string as_utf16(std::u16string_view text) {
  return {reinterpret_cast<const char*>(text.data()), 2 * text.size()};
}

TEST(Table, EveryDialectGivesTheSameGroups) {
  const std::vector<std::string> dialects{
      "specimen,site,scale\n007,Pará,0.5\nb,NA,1250\n",
      "\xEF\xBB\xBFSpecimen,SITE,Scale\r\n007,Pará,5E-1\r\nb,,+1250",
      "specimen,site,scale\r007,Pará,.5\rb,#N/A,1250\r",
      "sep=;\nspecimen;site;scale\n007;Pará;0,500\nb;;1250,000\n",
      "specimen,site,scale\n007,Pará,\"0,5\"\nb,,1250\n",
      as_utf16(u"\uFEFFspecimen\tsite\tscale\r\n007\tPará\t0,5\r\nb\t\t1250\r\n"),
      "Specimen,,,\nTali; 2nd list\n\n,specimen,site,scale,\n,,,,\n,007,Pará,0.5,\n\n,b,,1250,\n",
      " specimen , site , scale\n 007 , \"Pará\" , 0.5\n# checked\nb\xC2\xA0, NA , 1250\n",
      "scale,site,specimen\n0.5,Pará,007\nscale,site,specimen\n1250,NA,b\n",
      "specimen,scale,site\n007,0.5,Pará\nb,1250\n",
      "\"\",\"specimen\",\"site\",\"scale\"\n\"1\",\"007\",\"Pará\",0.5\n\"2\",\"b\",NA,1250\n",
      "\"specimen\",\"site\",\"scale\"\n\"1\",\"007\",\"Pará\",0.5\n\"2\",\"b\",NA,1250\n",
      "specimen\tsite\tscale\n1\t007\tPará\t0.5\n2\tb\tNA\t1250\n"};
  const decltype(Groups::columns) columns{{"scale", {"0.5", "1250"}}, {"site", {"Pará", ""}}};
  for (const std::string& text : dialects) {
    const Groups groups = groups_from(text);
    EXPECT_THAT(groups.specimens, ElementsAre("007", "b")) << text;
    EXPECT_EQ(groups.columns, columns) << text;
  }
}

TEST(Table, NamesTheLineAndValueOfEachFault) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "no column named specimen"},
      {"id,genus\na,Pan\n", "no column named specimen"},
      {"specimen,genus\n", "line 1: no rows"},
      {"specimen,genus,Genus\na,b,c\n", "two columns are named \"Genus\""},
      {"specimen,genus\na,Pan\n\na,Homo\n", "line 4: \"a\" is also on line 2"},
      {"specimen,genus\n,Pan\n", "line 2: the specimen has no name"},
      {"specimen,genus\na,\"Pan\nb,Homo\n", "line 2: a quote is never closed"},
      {"specimen,genus\n\"a,Pan\n\"b\",Homo\n", "stray quote"},
      {"specimen,site\na,Par\xE1\n", "line 2: not UTF-8"},
      {"specimen,scale\n1,0,5\n2,0,25\n", "line 2: \"5\" lies beyond"},
      {"specimen\tscale\na\t1\nb\t1,250\n", "line 3: the comma in \"1,250\" could mark"},
      {"specimen;scale\na;0,5\nb;1.250\n", "\"1.250\" on line 3 has a point"},
      {"specimen,scale\na,2 mm\n", "line 2: \"2 mm\" in the column scale is not a number"},
      {"specimen,scale\na,inf\n", "not a number"},
      {"specimen,scale\na,1\nb,0\n", "line 3: the scale is 0"}};
  for (const auto& fault : faults) {
    EXPECT_THAT(input_error_of([&] { return groups_from(fault.first); }),
                testing::AllOf(HasSubstr("groups.csv"), HasSubstr(fault.second)));
  }
}

TEST(CsvWriter, WritesShortNumbersAndKeepsFormulasText) {
  const ScratchFolder folder;
  CsvWriter csv({"name", "value"});
  csv.text("pan-1").number(0.1).end_row();
  csv.text("=1+1").number(0.1F).end_row();
  csv.text("a, \"b\"").number(-3).end_row();
  csv.save(folder / "a.csv");
  EXPECT_EQ(read_bytes(folder / "a.csv"),
            "name,value\npan-1,0.1\n'=1+1,0.1\n\"a, \"\"b\"\"\",-3\n");
}

TEST(CsvWriter, RefusesNumbersThatAreNotFiniteAndRowsOfTheWrongLength) {
  EXPECT_THROW(CsvWriter({"a"}).number(std::nan("")), std::domain_error);
  EXPECT_THROW(CsvWriter({"a"}).number(std::numeric_limits<float>::infinity()), std::domain_error);
  EXPECT_THROW(CsvWriter({"a"}).number(1).number(2), std::logic_error);
  EXPECT_THROW(CsvWriter({"a", "b"}).number(1).end_row(), std::logic_error);
}

TEST(Landmarks, AwkwardNamesAndAllDigitsSurviveARoundTrip) {
  const ScratchFolder folder;
  const LandmarkSet written{
      "=a;b", {"'=x", "'tip", "-1", "NA", "@\"p\", q"}, Points::Random(5, 3).array().pow(21)};
  write_landmarks(folder / "a.csv", {written});
  const std::vector<LandmarkSet> read = read_landmarks({folder / "a.csv"});
  ASSERT_EQ(read.size(), 1U);
  EXPECT_EQ(read[0].specimen, written.specimen);
  ASSERT_EQ(read[0].labels, written.labels);
  EXPECT_EQ(read[0].points, written.points);
}

TEST(Landmarks, FollowTheOrderOfFirstAppearanceAndLeaveOutMissingPoints) {
  const std::vector<LandmarkSet> sets = landmarks_from(
      "z,y,x,landmark,specimen\n3,2,1,10,b\n6,5,4,02,a\n9,8,7,10,a\nNA,NA,NA,02,b\n,,,10,c\n");
  ASSERT_EQ(sets.size(), 2U);
  EXPECT_EQ(sets[0].specimen, "b");
  ASSERT_THAT(sets[0].labels, ElementsAre("10"));
  EXPECT_EQ(sets[0].points, (Points{{1, 2, 3}}));
  ASSERT_THAT(sets[1].labels, ElementsAre("10", "02"));
  EXPECT_EQ(sets[1].points, (Points{{7, 8, 9}, {4, 5, 6}}));
}

TEST(Landmarks, RefuseRepeatsShortRowsAndOtherFormats) {
  const ScratchFolder folder;
  const std::string text = "specimen,landmark,x,y,z\na,tip,1,2,3\n";
  const auto file = folder.write("a.csv", text);
  EXPECT_THAT(input_error_of([&] {
                return read_landmarks({file, file});
              }),
              HasSubstr("line 2: \"a\" already has a landmark \"tip\""));
  EXPECT_THAT(input_error_of([&] { return landmarks_from(text + "b,tip,1,2"); }),
              HasSubstr("ends before the column z"));
  EXPECT_THAT(input_error_of([&] { return read_landmarks({folder.write("a.mrk.json", "{}")}); }),
              HasSubstr("found no landmarks"));
}

TEST(Groups, PassesOverARowOfUnitsAndUnifiesLetterCaseButNotGenotypes) {
  const Groups groups = read_groups(ScratchFolder().write(
      "a.csv", "specimen,genus,type,scale\n,,,mm\na,PAN,AA,1\nb,Pan,Aa,1\nc,Pan,aa,1\n"));
  EXPECT_THAT(groups.specimens, testing::ElementsAre("a", "b", "c"));
  EXPECT_THAT(groups.columns.at("genus"), testing::Each("Pan"));
  EXPECT_THAT(groups.columns.at("type"), testing::ElementsAre("AA", "Aa", "aa"));
}

TEST(Groups, UnifiesLabelsThatDifferOnlyInBlanks) {
  const Groups groups = read_groups(ScratchFolder().write(
      "a.csv", "specimen,taxon\na,Pan\u00A0sp.\nb,Pan  sp.\nc,Pan sp.\nd,Pan sp.\ne,Pansp.\n"));
  EXPECT_THAT(groups.columns.at("taxon"),
              testing::ElementsAre("Pan sp.", "Pan sp.", "Pan sp.", "Pan sp.", "Pansp."));
}

}  // namespace
}  // namespace morphvq
