#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "morphvq/base/dense.hpp"
#include "morphvq/io/mesh_writer.hpp"
#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/synth/synth.hpp"
#include "program.hpp"

namespace morphvq {
namespace {

/// The rows of `all` that bear the labels of `some`.
Points rows_labelled_as(const LandmarkSet& all, const LandmarkSet& some) {
  Indices rows;
  for (const std::string& label : some.labels) {
    rows.push_back(static_cast<int>(std::ranges::find(all.labels, label) - all.labels.begin()));
  }
  return all.points(rows, Eigen::all);
}

/// `from`, shifted, scaled and turned or mirrored as close to `to` as it can come.
Points superimposed(const Points& from, const Points& to) {
  const Points centred = from.rowwise() - from.colwise().mean();
  const Eigen::Matrix3d covariance = centred.transpose() * to;
  const Eigen::Matrix3d turn = nearest_orthogonal(covariance);
  const double scale = turn.cwiseProduct(covariance).sum() / centred.squaredNorm();
  return (scale * centred * turn).rowwise() + to.colwise().mean();
}

/// In units of √area.
double mean_miss(const SyntheticBone& bone, const Points& points) {
  return (points - bone.landmarks.points).rowwise().norm().mean() /
         std::sqrt(surface_area(bone.mesh));
}

/// A family's first bones after a small run, with the landmarks of the first carried to the rest.
class FamilyRun {
 public:
  FamilyRun(std::string_view family, const Indices& indices) : job_(1) {
    std::filesystem::create_directory(job_ / "family");
    for (const int index : indices) {
      bones.push_back(synthetic_bone({.vertices = 2500, .family = family}, index));
      write_ply(job_ / "family" / (bones.back().name + ".ply"), bones.back().mesh);
    }
    write_landmarks(job_ / "template.csv", {bones.front().landmarks});
    EXPECT_TRUE(ran(job_("run family --config small.toml --preset fast -o run")));
    EXPECT_TRUE(ran(job_("landmarks run --templates template.csv -o carried")));
    const auto sets = read_landmarks({job_ / "carried/landmarks.csv"});
    for (std::size_t i = 0; i < bones.size(); ++i) {
      carried.push_back(rows_labelled_as(sets.at(i), bones[i].landmarks));
    }
  }

  /// Sides are right, no whole bone is flagged, and the maps beat the best rigid superimposition,
  /// which is found from the true landmarks themselves.
  void expect_sound() const {
    const auto mirrored = column_of(job_ / "run/specimens.csv", "mirrored");
    const auto statuses = column_of(job_ / "run/specimens.csv", "status");
    double mapped = 0;
    double rigid = 0;
    for (std::size_t i = 0; i < bones.size(); ++i) {
      const SyntheticBone& bone = bones[i];
      EXPECT_EQ(mirrored[i] != mirrored[0], bone.left != bones[0].left) << bone.name;
      EXPECT_TRUE(statuses[i] == "ok" || bone.lost > 0) << bone.name;
      mapped += mean_miss(bone, carried[i]);
      const Points on_template = rows_labelled_as(bones[0].landmarks, bone.landmarks);
      rigid += mean_miss(bone, superimposed(on_template, bone.landmarks.points));
    }
    EXPECT_LT(mapped, rigid);
  }

  std::vector<SyntheticBone> bones;
  std::vector<Points> carried;

 private:
  SmallJob job_;
};

const Indices six_bones{0, 1, 2, 3, 4, 5};

TEST(Families, LongBonesAreMappedDespiteTheirShafts) {
  FamilyRun("long", six_bones).expect_sound();
}

TEST(Families, RoundBonesArePosedByTheirRelief) { FamilyRun("round", six_bones).expect_sound(); }

TEST(Families, SpeciesAreMappedWithoutARelativeAmongThem) {
  FamilyRun("diverse", six_bones).expect_sound();
}

TEST(Families, LandmarksStayOnTheirSideOfASheet) {
  const FamilyRun run("sheet", six_bones);
  run.expect_sound();
  for (std::size_t i = 0; i < run.bones.size(); ++i) {
    const SyntheticBone& bone = run.bones[i];
    const SurfaceLocator locator(bone.mesh);
    const auto normal_at = [&](const Point& point) {
      return area_vector(bone.mesh, locator.closest(point).face).normalized();
    };
    for (Index row = 0; row < run.carried[i].rows(); ++row) {
      // On the other side it would be about −1.
      EXPECT_GT(normal_at(run.carried[i].row(row)).dot(normal_at(bone.landmarks.points.row(row))),
                -0.5)
          << bone.name << ' ' << bone.landmarks.labels[row];
    }
  }
}

TEST(Families, AChippedBoneIsMappedWhereItSurvives) {
  const FamilyRun run("chipped", six_bones);
  run.expect_sound();
  const SyntheticBone& broken = run.bones[3];
  ASSERT_GT(broken.lost, 0.2);
  const Points on_template = rows_labelled_as(run.bones[0].landmarks, broken.landmarks);
  EXPECT_LT(mean_miss(broken, run.carried[3]),
            mean_miss(broken, superimposed(on_template, broken.landmarks.points)));
}

TEST(Families, ThreeBonesAreEnoughToTellTheirSides) {
  for (const std::string_view family : {"long", "diverse"}) {
    const FamilyRun run(family, {1, 2, 3});
    ASSERT_NE(run.bones[0].left, run.bones[2].left);
    run.expect_sound();
  }
}

}  // namespace
}  // namespace morphvq
