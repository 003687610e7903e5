#include <gmock/gmock.h>

#include <cmath>

#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/piecewise_file.hpp"
#include "morphvq/study/group_tests.hpp"
#include "morphvq/study/study.hpp"
#include "support/input_error.hpp"
#include "support/random_arrays.hpp"
#include "support/scratch_folder.hpp"

namespace morphvq {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A stored analysis of the specimens a to h, whose shapes are noise, and a table about them.
class Design : public testing::Test {
 protected:
  void load(const std::string& table) {
    request.groups = scratch.write("groups.csv", table);
    request.permutations = 19;
    findings = {};
    study = load_study(stored_analysis(), request, findings);
  }

  std::string refusal(const std::string& table) {
    return input_error_of([&] { load(table); });
  }

  /// Runs the statistics, and writes them, which would throw on any NaN.
  void conclude() {
    use_reference_axes(study);
    test_groups(Communicator::self(), study, findings);
    write_tables(scratch.path(), findings);
  }

  [[nodiscard]] std::string written(const char* file) const { return read_bytes(scratch / file); }

  const std::vector<std::string> names{"a", "b", "c", "d", "e", "f", "g", "h"};
  std::vector<std::string> same_surface = names;
  std::vector<double> sizes{1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7};
  int flagged = -1;
  double spread = 1;
  ScratchFolder scratch;
  StudyRequest request;
  Findings findings;
  Study study;

 private:
  Store stored_analysis() const {
    Store store = Store::create(scratch / "analysis.h5");
    store.write("input/names", names);
    store.write("input/same_surface", same_surface);
    store.write("input/excluded", std::vector<std::string>{"dropped"});
    for (int s = 0; s < std::ssize(names); ++s) {
      SpecimenSummary summary;
      summary.flagged = s == flagged;
      summary.area = sizes[s] * sizes[s];
      store.write(specimen_path(s, "summary"), summary);
      store.write(specimen_path(s, "surface/frame/scale"), sizes[s]);
      store.write(specimen_path(s, "variables/dense_points"), Matrix{{1, 1, 1}, {1, 7, 9}});
    }
    Random random(1, "design");
    for (const std::string kind : variable_kinds) {
      store.write("components/" + kind,
                  principal_components(spread * random_matrix(8, 12, random).cast<double>()));
    }
    store.close();
    return Store::open(scratch / "analysis.h5");
  }
};

const std::string two_sexes =
    "specimen,Side,age,Sex,site\n"
    "a,left,1,F,x\nb,R,2,F,y\nc,L,3,F,z\nd,r,4,F,x\n"
    "e,l,5,M,y\nf,R,6,M,z\ng,L,7,M,x\nh,Right,8,M,y\n";

TEST_F(Design, JoinsByNameAndStatesWhatIsLeftOut) {
  request.group_by = " GENUS";
  load(
      "specimen,genus\nf,Pan\ndropped,Pan\ne.ply,Homo\nghost,Homo\nD,Pan\nc,NA\nb,Pongo\na,Homo\ng,"
      "Pan\n");
  EXPECT_THAT(study.groups, ElementsAre("Homo", "Pan"));
  EXPECT_THAT(study.group, ElementsAre(0, -1, -1, 1, 0, 1, 1, -1));
  EXPECT_THAT(findings.cautions,
              ElementsAre(AllOf(HasSubstr("without a mesh"), HasSubstr("(1): ghost.")),
                          AllOf(HasSubstr("without a row"), HasSubstr("(1): h.")),
                          AllOf(HasSubstr("no genus"), HasSubstr("c and h")),
                          AllOf(HasSubstr("one individual"), HasSubstr("Pongo"))));
}

TEST_F(Design, ADuplicateCountsOnceUnlessItIsADeclaredRepeat) {
  same_surface[4] = "b";
  load(two_sexes);
  EXPECT_THAT(study.studied, ElementsAre(0, 1, 2, 3, 5, 6, 7));
  EXPECT_THAT(findings.cautions, Contains(HasSubstr("e is b")));
  load("specimen,individual\nb,1\ne,1\n");
  EXPECT_EQ(study.studied.size(), names.size());
}

TEST_F(Design, ChoosesTheFirstColumnThatLooksLikeGroups) {
  load(two_sexes);
  EXPECT_EQ(study.group_by, "sex");
  EXPECT_THAT(findings.cautions, ElementsAre(HasSubstr("from the column sex")));
  request.model = "age + site";
  load(two_sexes);
  EXPECT_EQ(study.group_by, "site");
  EXPECT_EQ(study.covariates.at("age")[2], 3);
  request.model = "factor(age)";
  load(two_sexes);
  EXPECT_THAT(study.covariates, IsEmpty());
}

TEST_F(Design, RefusesACovariateWithSpacesBetweenItsThousands) {
  request.model = "mass";
  EXPECT_THAT(refusal("specimen;mass\na;1\u00A0200,5\nb;1 310\nc;1\u202F050\nd;980\n"),
              HasSubstr("thousands separators"));
}

TEST_F(Design, TwoBonesOfOneAnimalAreNoGroup) {
  load("specimen,individual,genus\na,1,Pan\nb,1,Pan\nc,2,Homo\nd,3,Homo\ne,,Pongo\nf,,Pongo\n");
  EXPECT_THAT(study.groups, ElementsAre("Homo", "Pongo"));
}

TEST_F(Design, SelectsSubsetsAndReferencesWithoutTheFlagged) {
  flagged = 0;
  request.subset = {"Site=X, y"};
  request.reference = {"side=left"};
  load(two_sexes);
  EXPECT_THAT(study.studied, ElementsAre(1, 3, 4, 6, 7));
  EXPECT_THAT(study.reference, ElementsAre(2, 4, 6));
  EXPECT_THAT(findings.cautions, Contains(HasSubstr("left out of the statistics (1): a.")));
  request.include_flagged = true;
  load(two_sexes);
  EXPECT_THAT(study.studied, ElementsAre(0, 1, 3, 4, 6, 7));
}

TEST_F(Design, RefusalsNameTheCauseAndTheChoices) {
  EXPECT_THAT(refusal("specimen,sex\n1,F\n2,M\n"), HasSubstr("no row names a specimen"));
  EXPECT_THAT(refusal("specimen,sex\na,F\na.stl,M\n"), HasSubstr("two rows"));
  request.subset = {"sex=W"};
  EXPECT_THAT(refusal(two_sexes), HasSubstr("F and M"));
  request.subset = {"sex=F", "site=x"};
  EXPECT_THAT(refusal(two_sexes), HasSubstr("too few specimens (2)"));
  request.subset = {"sex"};
  EXPECT_THAT(refusal(two_sexes), HasSubstr("COLUMN=VALUE"));
  request.subset.clear();
  request.model = "age";
  EXPECT_THAT(refusal("specimen,age\na,1\nb,2\nc,3 years\n"), HasSubstr("3 years"));
  request.model = "sex * genus";
  EXPECT_THAT(refusal(two_sexes), HasSubstr("side, age, sex, site"));
  request.groups.reset();
  EXPECT_THAT(input_error_of([&] { check_design(request, names); }), HasSubstr("--groups"));
}

TEST_F(Design, SizesInMixedUnitsNeedAScale) {
  sizes[6] *= 10;
  sizes[7] *= 10;
  load(two_sexes);
  conclude();
  EXPECT_THAT(findings.cautions,
              Contains(AllOf(HasSubstr("look mixed"), HasSubstr("column scale"))));
  EXPECT_FALSE(std::filesystem::exists(scratch / "statistics/allometry.csv"));

  request.model = "size";
  EXPECT_THAT(refusal(two_sexes), HasSubstr("look mixed"));
  const std::string scales = "specimen,scale\na,1\nb,1\nc,1\nd,1\ne,1\nf,1\ng,0.1\n";
  EXPECT_THAT(refusal(scales), HasSubstr("scale is empty for h"));
  load(scales + "h,0.1\n");
  EXPECT_NEAR(study.centroid_sizes[7], 1.7 * std::sqrt(50), 1e-5);
  sizes.assign(8, 1);
  EXPECT_THAT(refusal(two_sexes), HasSubstr("one area"));
}

TEST_F(Design, RepeatsAreScansOfOneIndividualAndSide) {
  load("specimen,individual,side\na,1,L\nb,1,left\nc,1,R\nd,2,R\ne,2,R\nf,2,R\ng,3,L\nh,,L\n");
  conclude();
  EXPECT_THAT(written("statistics/repeatability.csv"), HasSubstr("conformal,5,8,"));
  EXPECT_THAT(findings.methods, Contains(HasSubstr("4 individuals")));
}

TEST_F(Design, ManualLandmarksMayCoverSomeSpecimens) {
  request.group_by = "site";
  load(two_sexes);
  Random random(1, "manual");
  study.morphospaces.push_back({"manual",
                                {0, 1, 2, 3, 4},
                                principal_components(random_matrix(5, 9, random).cast<double>())});
  conclude();
  EXPECT_THAT(findings.cautions,
              Contains(HasSubstr("only 4 of the 8 specimens are compared, in 2 groups")));
  EXPECT_THAT(written("classification.csv"), HasSubstr("manual,kmeans"));
  EXPECT_THAT(written("statistics/mantel.csv"), HasSubstr("dense,manual,5,"));
}

TEST_F(Design, IdenticalShapesAndSaturatedModelsGiveNoNaN) {
  request.model = "size * sex * site / factor(age)";
  for (const double variation : {1.0, 0.0}) {
    spread = variation;
    load(two_sexes);
    conclude();
    EXPECT_THAT(findings.cautions, Contains(HasSubstr("cannot be tested")));
  }
}

std::vector<std::string> term_names(const char* formula) {
  std::vector<std::string> names;
  for (const ModelTerm& term : parse_formula(formula).terms) {
    names.push_back(term.name() + (term.is_nested ? " nested" : ""));
  }
  return names;
}

TEST(Formula, ExpandsAsInR) {
  EXPECT_THAT(term_names("shape ~ Genus/species + body mass"),
              ElementsAre("genus", "body mass", "genus:species nested"));
  EXPECT_THAT(term_names("(a + b) * c + c:a"), ElementsAre("a", "b", "c", "a:c", "b:c"));
  EXPECT_THAT(term_names("a/b/c"), ElementsAre("a", "a:b nested", "a:b:c nested"));
  for (const char* broken : {"", "a +", "(a + b", "a)", "log(a)"}) {
    EXPECT_THAT(input_error_of([&] { return parse_formula(broken); }), HasSubstr("--model"));
  }
}

TEST(ModelSize, SeveralTermsMayNotHaveAsManyLevelsAsALargeStudyHasSpecimens) {
  std::vector<std::string> names;
  std::string table = "specimen,individual,side\n";
  for (int s = 0; s < 2400; ++s) {
    names.push_back("bone" + std::to_string(s));
    table += names.back() + ",animal" + std::to_string(s / 2) + (s % 2 == 0 ? ",L\n" : ",R\n");
  }
  const ScratchFolder scratch;
  StudyRequest request;
  request.groups = scratch.write("groups.csv", table);
  request.model = "individual*side";
  EXPECT_THAT(input_error_of([&] { check_design(request, names); }),
              HasSubstr("3602 levels in all its terms, but 2400 specimens allow only 2083"));
  request.model = "individual + side";
  EXPECT_NO_THROW(check_design(request, names));
}

TEST(DistributedPieces, ReachTheFileInOrderFromTheirOwners) {
  const Communicator comm = Communicator::world();
  const ScratchFolder scratch;
  constexpr int count = 700;
  const auto line = [](int number, int rank) { return std::to_string(10 * number + rank) + '\n'; };
  const std::filesystem::path file = comm.broadcast((scratch / "pieces").string());
  write_in_pieces(comm, file, "head\n", count,
                  [&](int number) { return line(number, comm.rank()); });
  std::string expected = "head\n";
  for (int number = 0; number < count; ++number) expected += line(number, number % comm.size());
  if (comm.is_root()) {
    EXPECT_EQ(read_bytes(file), expected);
  }
}

TEST_F(Design, ASideThatTheRunDidNotActOnIsNamed) {
  load("specimen,side\na,L\nb,left\nc,R\nd,L\ne,?\nf,R\ng,L\nh,L\n");
  study.summaries[5].mirrored = true;
  findings = {};
  check_sides(study, findings);
  EXPECT_THAT(findings.cautions, ElementsAre(HasSubstr("side would have it (1): c.")));
  study.summaries[2].mirrored = true;
  findings = {};
  check_sides(study, findings);
  EXPECT_THAT(findings.cautions, IsEmpty());
}

}  // namespace
}  // namespace morphvq
