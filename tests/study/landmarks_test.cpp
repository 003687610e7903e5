#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>

#include "morphvq/analysis/landmark_sliding.hpp"
#include "morphvq/analysis/landmark_templates.hpp"
#include "morphvq/base/dense.hpp"
#include "morphvq/base/random.hpp"
#include "morphvq/io/mesh_writer.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/stats/bending_energy.hpp"
#include "morphvq/study/manual_landmarks.hpp"
#include "support/input_error.hpp"
#include "support/scratch_folder.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

Indices first_numbers(int count) {
  Indices numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Points normal_points(Index count, Random& random) {
  return Points::NullaryExpr(count, 3, [&] { return random.normal(); });
}

/// An analysis whose maps are exact: vertex i of each blob is embedded at vertex i of the first.
/// The landmarks are the first twelve vertices, and every other file is mirrored.
class ExactLandmarkAnalysis : public testing::Test {
 protected:
  static constexpr int count = 6;
  static constexpr int marks = 12;

  ExactLandmarkAnalysis() {
    Store store = Store::create(folder_ / "analysis.h5");
    for (int i = 0; i < count; ++i) add_blob(store, i);
    store.write("input", InputRecord{study_.names, study_.names});
    store.write("input/guided", Indices{});
    store.write("limit_shape/panel_specimens", Indices{0});
    store.write("components/dense/scores", MatrixD{{0}, {1}, {2}, {50}, {51}, {52}});
    store.close();
    analysis_ = Store::open(folder_ / "analysis.h5");
    study_.studied = study_.reference = study_.individual = first_numbers(count);
  }

  static TriangleMesh blob(int specimen) {
    TriangleMesh mesh = icosphere(3);
    for (auto p : mesh.vertices.rowwise()) {
      p = Point((1.4 + 0.05 * specimen) * p[0], p[1] + 0.3 * p[0] * p[0], p[2] + 0.3 * p[0] * p[1]);
    }
    mesh.vertices /= std::sqrt(surface_area(mesh));
    return mesh;
  }

  void add_blob(Store& store, int specimen) {
    Random random(specimen, "blob");
    SpecimenSurface surface{blob(specimen), {}, blob(specimen), blob(0).vertices.cast<float>()};
    surface.frame = {40 * normal_points(1, random), 10.0 + specimen,
                     (specimen % 2 == 0 ? 1 : -1) * nearest_rotation(normal_points(3, random))};
    for (auto vertex : surface.original.vertices.rowwise()) vertex = surface.frame.to_file(vertex);
    store.write(specimen_path(specimen, "surface"), surface);
    store.write(specimen_path(specimen, "summary/flagged"), false);
    // Every specimen's pseudolandmarks are one step further round, so all of them miss.
    Indices shifted = first_numbers(marks);
    std::rotate(shifted.begin(), shifted.begin() + specimen, shifted.end());
    store.write(specimen_path(specimen, "variables/pseudolandmarks"),
                Matrix(surface.mesh.vertices(shifted, Eigen::all).cast<float>()));
    study_.names.push_back(fmt::format("blob_{}", specimen));
    truth_.push_back({study_.names.back(), {}, surface.original.vertices.topRows(marks)});
    for (int i = 1; i <= marks; ++i) truth_.back().labels.push_back(fmt::format("p{}", i));
    originals_.push_back(surface.original);
  }

  std::filesystem::path saved(const std::vector<LandmarkSet>& sets) {
    write_landmarks(folder_ / "given.csv", sets);
    return folder_ / "given.csv";
  }

  Templates checked(const std::vector<LandmarkSet>& sets) {
    return check_templates(comm_, device_, *analysis_, read_landmark_collection({saved(sets)}));
  }

  std::string refusal_of(const std::vector<LandmarkSet>& sets) {
    return input_error_of([&] { return checked(sets); });
  }

  Findings studied_with(const std::vector<LandmarkSet>& sets) {
    StudyRequest request;
    request.landmarks = {saved(sets)};
    Findings findings;
    add_manual_landmarks(comm_, device_, *analysis_, request, study_, findings);
    return findings;
  }

  static LandmarkSet swapped(LandmarkSet set) {
    set.points.row(2).swap(set.points.row(6));
    return set;
  }

  static LandmarkSet without_last(LandmarkSet set) {
    set.labels.pop_back();
    set.points.conservativeResize(std::ssize(set.labels), 3);
    return set;
  }

  ScratchFolder folder_;
  Communicator comm_ = Communicator::self();
  kernels::Device& device_ = kernels::cpu_device();
  std::optional<Store> analysis_;
  Study study_;
  std::vector<LandmarkSet> truth_;
  std::vector<TriangleMesh> originals_;
};

TEST_F(ExactLandmarkAnalysis, PointsArriveAndAreLessCertainOnUnlikeShapes) {
  const auto carried = carry_to_all(comm_, device_, *analysis_, checked({truth_[0]}));
  EXPECT_EQ(carried[0].points, truth_[0].points);
  EXPECT_TRUE(carried[0].uncertainties.isZero(0));
  for (int i = 1; i < count; ++i) {
    EXPECT_LT((carried[i].points - truth_[i].points).norm(), 1e-4);  // Embeddings are floats.
    EXPECT_GT(carried[i].uncertainties.minCoeff() / (10 + i),
              carried[i - 1].uncertainties.maxCoeff() / (9 + i));
  }
}

TEST_F(ExactLandmarkAnalysis, TemplatesFillEachOthersGapsAndShowTheirDisagreement) {
  LandmarkSet careless = without_last(truth_[1]);
  careless.points.row(0) = originals_[1].vertices.row(originals_[1].faces(0, 1));
  const auto carried = carry_to_all(comm_, device_, *analysis_, checked({careless, truth_[2]}));
  EXPECT_LT((carried[1].points.bottomRows(1) - truth_[1].points.bottomRows(1)).norm(), 1e-4);
  EXPECT_GT(carried[3].uncertainties[0], 2 * carried[3].uncertainties[1]);
}

TEST_F(ExactLandmarkAnalysis, ASwappedTemplateIsNamedAndLeftOut) {
  const Templates templates = checked({truth_[0], swapped(truth_[1]), truth_[2]});
  EXPECT_THAT(templates.cautions, ElementsAre(AllOf(HasSubstr("blob_1"), HasSubstr("p3 and p7"))));
  const auto carried = carry_to_all(comm_, device_, *analysis_, templates);
  for (int i = 0; i < count; ++i) EXPECT_LT((carried[i].points - truth_[i].points).norm(), 1e-4);

  LandmarkSet reversed = truth_[3];
  reversed.points.colwise().reverseInPlace();
  EXPECT_THAT(checked({truth_[0], truth_[1], reversed}).cautions,
              ElementsAre(AllOf(HasSubstr("blob_3"), HasSubstr("another order"))));
}

TEST_F(ExactLandmarkAnalysis, ASwapWithoutAMajorityStops) {
  const auto says_so = AllOf(HasSubstr("no telling"), HasSubstr("blob_0"), HasSubstr("blob_1"),
                             HasSubstr("p3 and p7"));
  EXPECT_THAT(refusal_of({truth_[0], swapped(truth_[1])}), says_so);
  EXPECT_THAT(refusal_of({truth_[0], swapped(truth_[1]), truth_[2], swapped(truth_[3])}), says_so);
}

TEST_F(ExactLandmarkAnalysis, PointsOffTheMeshAreRefusedWithTheirCause) {
  const std::vector<std::pair<std::function<void(Points&)>, std::string>> mistakes{
      {[](Points& p) { p.leftCols(2) *= -1; }, "in RAS and the mesh in LPS"},
      {[](Points& p) { p *= 1000; }, "divided by 1000"},
      {[](Points& p) { p /= 25.4; }, "multiplied by 25.4"},
      {[](Points& p) { p *= 3.75; }, "divided by 3.7"},
      {[](Points& p) { p.col(0) *= -1; }, "Negate x."},
      {[&](Points& p) { p = truth_[4].points; }, "another specimen, blob_4"},
      {[](Points& p) { p.row(4).head(2) *= -1; }, "in RAS and the mesh in LPS"},
      {[](Points& p) { p(4, 0) += 30; }, "(p5 by "},
      {[](Points& p) { p.row(4).setZero(); }, "If 0 stands for a missing point"},
      {[](Points& p) { p.col(2).array() += 30; }, "Was the mesh moved"}};
  for (const auto& [spoil, cause] : mistakes) {
    LandmarkSet set = truth_[1];
    spoil(set.points);
    EXPECT_THAT(refusal_of({truth_[0], set}), AllOf(HasSubstr("blob_1"), HasSubstr(cause)));
  }
}

TEST(LandmarkPlacement, ASetThatPassesOnALikeMeshInTheSamePoseIsRefused) {
  const MeshSource spheres = [](int specimen) {
    TriangleMesh sphere = icosphere(2);
    sphere.vertices *= 1 + 0.03 * specimen;  // Each lies 0.008 √area outside the one before.
    return sphere;
  };
  LandmarkCollection given;
  given.labels.resize(12);
  given.specimens = {{{"small"}, "", first_numbers(12), spheres(1).vertices.topRows(12)}};
  const auto refusal_among = [&](const std::vector<std::string>& names) {
    return input_error_of(
        [&] { return place_landmarks(Communicator::self(), given, names, spheres); });
  };
  EXPECT_EQ(refusal_among({"small"}), "");
  EXPECT_THAT(refusal_among({"small", "large"}), HasSubstr("another specimen, large"));
}

TEST_F(ExactLandmarkAnalysis, ADeclaredUnitIsConvertedWhereTheMeshNeedsIt) {
  LandmarkCollection given = read_landmark_collection({saved({truth_[1]})});
  given.specimens[0].millimetres_per_unit = 1e-3;
  for (int trial = 0; trial < 2; ++trial) {
    EXPECT_TRUE(check_templates(comm_, device_, *analysis_, given)
                    .placed[0]
                    .points.isApprox(truth_[1].points));
    given.specimens[0].points *= 1e3;
  }
}

TEST_F(ExactLandmarkAnalysis, SuggestionsCoverEachCluster) {
  const Indices suggested = suggest_templates(*analysis_, 2);
  EXPECT_THAT(suggested, testing::UnorderedElementsAre(testing::Lt(3), testing::Ge(3)));
}

TEST_F(ExactLandmarkAnalysis, MeshFilesAreCheckedBeforeARun) {
  write_ply(folder_ / "blob_0.ply", originals_[0]);
  StudyRequest request;
  const auto refusal = [&](const LandmarkSet& set) {
    request.landmarks = {saved({set})};
    return input_error_of(
        [&] { check_manual_landmarks(comm_, request, {"blob_0"}, {folder_ / "blob_0.ply"}); });
  };
  EXPECT_EQ(refusal(truth_[0]), "");
  EXPECT_THAT(refusal(truth_[1]), HasSubstr("names none of the specimens"));
  truth_[0].points *= 10;
  EXPECT_THAT(refusal(truth_[0]), HasSubstr("divided by 10:"));
}

TEST_F(ExactLandmarkAnalysis, ManualScoresHaveTheProcrustesDistancesOfMixedSides) {
  const Findings findings =
      studied_with({truth_[0], without_last(truth_[1]), truth_[2], truth_[3], swapped(truth_[4])});
  EXPECT_THAT(findings.cautions, Contains(AllOf(HasSubstr("blob_4"), HasSubstr("p3 and p7"))));
  EXPECT_THAT(findings.cautions, Contains(HasSubstr("no manual landmarks: blob_5")));
  const Morphospace& space = study_.morphospaces.at(0);
  ASSERT_THAT(space.specimens, ElementsAre(0, 1, 2, 3));
  const auto unit_shape = [&](int i) -> Points {
    return (truth_[i].points.rowwise() - truth_[i].points.colwise().mean()).normalized();
  };
  for (const int i : {1, 2, 3}) {
    const Points a = unit_shape(0);
    const Points b = unit_shape(i);
    const double fitted = (b * nearest_orthogonal(b.transpose() * a) - a).norm();
    // The blobs are affine images of each other, so the spline restores the missing point.
    EXPECT_NEAR((space.components.scores.row(i) - space.components.scores.row(0)).norm(), fitted,
                0.01 * fitted);
  }
}

TEST_F(ExactLandmarkAnalysis, LandmarkErrorComesFromOtherIndividualsOnly) {
  study_.individual = {0, 0, 1, 2, 3, 4};
  const Findings findings = studied_with(truth_);
  const ResultTable& errors = findings.tables.back();
  ASSERT_EQ(errors.rows.size(), 2U * marks);
  for (const std::vector<Cell>& row : errors.rows) {
    const double mean = std::get<double>(row[2]);
    EXPECT_TRUE(std::get<std::string>(row[1]) == "morphvq" ? mean < 1e-5 : mean > 0.2) << mean;
    EXPECT_EQ(std::get<double>(row.back()), count * (count - 1) - 2);
  }
}

/// A plate whose scan shows a pit that its remeshed surface, and so its map, knows nothing of.
SpecimenSurface pitted_plate(const Point& pit) {
  SpecimenSurface plate{flat_grid(250), {}, flat_grid(60), flat_grid(60).vertices.cast<float>()};
  for (auto vertex : plate.original.vertices.rowwise()) {
    vertex.z() -= 0.008 * std::exp(-(vertex - pit).squaredNorm() / (0.012 * 0.012));
  }
  return plate;
}

TEST(LandmarkRelief, APointFollowsAPitThatOnlyTheScansShowEvenInAMirroredFile) {
  const Point site(0.5, 0.5, 0);
  const Point moved(0.507, 0.496, 0);
  const SpecimenSurface source = pitted_plate(site);
  SpecimenSurface target = pitted_plate(moved);
  target.frame = {Point(3, 4, 5), 20, Eigen::Vector3d(1, 1, -1).asDiagonal()};
  for (auto vertex : target.original.vertices.rowwise()) vertex = target.frame.to_file(vertex);
  target.original.faces.col(0).swap(target.original.faces.col(1));

  const Points settled =
      settle_landmarks(kernels::cpu_device(), {relief_around(source, ScanDetail(source), site)},
                       site.cast<float>(), target, ScanDetail(target), site);
  EXPECT_LT((settled.row(0) - moved).norm(), 0.002);  // Half the spacing of the scan.
}

TEST(BendingEnergy, AFreePointGoesWhereTheSplinePutsIt) {
  Random random(1, "spline");
  Points reference = normal_points(9, random);
  // Weights of alternating sign round a parallelogram vanish on affine functions, as a spline's
  // must.
  reference.row(3) = reference.row(0) - reference.row(1) + reference.row(2);
  Points target = reference * normal_points(3, random);
  for (Index i = 0; i < target.rows(); ++i) {
    const VectorD distances = (reference.topRows(4).rowwise() - reference.row(i)).rowwise().norm();
    target.row(i) += distances.dot(Eigen::Vector4d(1, -1, 1, -1)) * Point(0.5, -1, 2);
  }
  Points start = target;
  start.row(8).setZero();
  start += BendingEnergy(reference).relaxation(
      start, {{8, Point::UnitX()}, {8, Point::UnitY()}, {8, Point::UnitZ()}});
  EXPECT_LT((start - target).norm(), 1e-4);  // The ridges are 1e-6.
}

TEST(BendingEnergy, SlidingUndoesShiftsAlongTangentsEvenInAPlaneWithRepeatedPoints) {
  Random random(2, "slide");
  Points reference = normal_points(12, random);
  reference.col(2).setZero();
  reference.row(1) = reference.row(0);
  const Points target = reference * normal_points(3, random);
  Points shifted = target;
  std::vector<Freedom> freedoms;
  for (int i = 6; i < 12; ++i) {
    freedoms.push_back({i, normal_points(1, random).normalized()});
    shifted.row(i) += random.normal() * freedoms.back().direction;
  }
  EXPECT_LT((shifted + BendingEnergy(reference).relaxation(shifted, freedoms) - target).norm(),
            1e-4);
}

TEST(Semilandmarks, CopiesOfOneSphereBecomeOneShapeOnItsSurface) {
  constexpr int fixed = 12;
  constexpr int on_curve = 7;
  constexpr int total = 42;
  TriangleMesh sphere = icosphere(4);
  sphere.vertices /= std::sqrt(surface_area(sphere));
  const double radius = sphere.vertices.row(0).norm();
  Semilandmarks sliders;
  for (int i = fixed; i < total; ++i) {
    if (i < fixed + on_curve) {
      sliders.on_curves.push_back(
          {i == fixed ? 0 : i - 1, i, i + 1 == fixed + on_curve ? 1 : i + 1});
    } else {
      sliders.on_surface.push_back(i);
    }
  }
  std::vector<PlacedLandmarks> sets;
  for (int specimen = 0; specimen < 5; ++specimen) {
    Random random(specimen, "spacing");
    Points points = sphere.vertices.topRows(total);
    points.bottomRows(total - fixed) += 0.01 * normal_points(total - fixed, random);
    for (int i = 0; i < on_curve; ++i) {
      const double along = (i + 1 + random.uniform(-0.4, 0.4)) / (on_curve + 1);
      points.row(fixed + i) = (1 - along) * points.row(0) + along * points.row(1);
    }
    sets.push_back({specimen, first_numbers(total), radius * points.rowwise().normalized()});
  }
  const auto coordinates = [&](const Semilandmarks& which) {
    return slid_procrustes_coordinates(Communicator::self(), sets, total, which, first_numbers(5),
                                       [&](int /*specimen*/) { return sphere; });
  };
  const auto scatter = [](const MatrixD& rows) {
    return (rows.rowwise() - rows.colwise().mean()).norm();
  };
  const MatrixD slid = coordinates(sliders);
  EXPECT_LT(scatter(slid), 0.02 * scatter(coordinates({})));
  const Points first = slid.row(0).reshaped<Eigen::RowMajor>(total, 3);
  const VectorD radii = (first.rowwise() - first.topRows(fixed).colwise().mean()).rowwise().norm();
  EXPECT_GT(radii.minCoeff(), 0.998 * radii.maxCoeff());  // Faces sag by 0.1%.
}

}  // namespace
}  // namespace morphvq
