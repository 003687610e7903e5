#include <gmock/gmock.h>

#include <Eigen/Geometry>
#include <algorithm>

#include "morphvq/analysis/records.hpp"
#include "morphvq/base/median.hpp"
#include "morphvq/io/atomic_file.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/io/mesh_writer.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/synth/synth.hpp"
#include "program.hpp"
#include "support/distances.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

using testing::HasSubstr;

/// A column of specimens.csv for one specimen.
std::string cell_of(const std::filesystem::path& run, const std::string& specimen,
                    const std::string& column) {
  const auto names = column_of(run / "specimens.csv", "specimen");
  return column_of(run / "specimens.csv", column)
      .at(std::ranges::find(names, specimen) - names.begin());
}

TEST(Strays, AreFlaggedAndMoveNoOtherSpecimen) {
  constexpr int sound = 9;
  const SmallJob job(sound);
  ASSERT_TRUE(ran(job.analyse("clean")));
  EXPECT_THAT(column_of(job.path() / "clean/specimens.csv", "status"), testing::Each("ok"));

  // Their names sort first, so that every sound specimen changes its number and its rank.
  const auto meshes = job.path() / "bones/meshes";
  write_ply(meshes / "a_broken.ply",
            with_end_broken_off(synthetic_bone({.vertices = 2000}, 20).mesh));
  TriangleMesh rod = icosphere(3);
  rod.vertices.col(0) *= 5;
  write_ply(meshes / "a_rod.ply", rod);
  const Outcome mixed = job.analyse("mixed");
  ASSERT_TRUE(ran(mixed));
  EXPECT_THAT(mixed.output, testing::ContainsRegex("Flagged a_broken: [^\n]*broken"));
  EXPECT_THAT(cell_of(job.path() / "mixed", "a_rod", "note"), HasSubstr("another bone"));
  const auto statuses = column_of(job.path() / "mixed/specimens.csv", "status");
  EXPECT_EQ(std::ranges::count(statuses, "flagged"), 2);
  for (const char* kind : variable_kinds) {
    const MatrixD clean = read_scores(job.path() / "clean", kind);
    const MatrixD scores = read_scores(job.path() / "mixed", kind);
    ASSERT_EQ(scores.rows(), sound + 2);
    // The tables hold single precision.
    EXPECT_TRUE(scores.bottomLeftCorner(sound, sound - 1).isApprox(clean, 1e-5)) << kind;
  }

  // Leaving them out redoes neither the preparation nor the model.
  write_text(meshes / "a_rod.ply", "no longer a mesh");
  const Outcome excluded = job.analyse("mixed", "--exclude a_broken A_ROD.ply");
  ASSERT_TRUE(ran(excluded));
  EXPECT_THAT(excluded.output, testing::ContainsRegex("prepare[^\n]*reuses 9 of 9"));
  EXPECT_THAT(excluded.output, testing::ContainsRegex("zoomout[^\n]*is reused"));
  EXPECT_EQ(cell_of(job.path() / "mixed", "a_rod", "status"), "excluded");
  EXPECT_EQ(read_bytes(job.path() / "mixed/scores/conformal.csv"),
            read_bytes(job.path() / "clean/scores/conformal.csv"));
  EXPECT_THAT(job.analyse("mixed", "--exclude a_rood").output, HasSubstr("--exclude names a_rood"));
}

TEST(Results, LaterCommandsLoseNothing) {
  const SmallJob job(6);
  ASSERT_TRUE(ran(job.analyse("run", "--groups bones/groups.csv --landmarks bones/landmarks.csv")));
  const std::string manual = read_bytes(job / "run/scores/manual.csv");
  const std::string sizes = read_bytes(job / "run/statistics/sizes.csv");
  const std::string placed = read_bytes(job / "bones/landmarks.csv");
  for (int repeat = 0; repeat < 2; ++repeat) {
    ASSERT_TRUE(ran(job("stats run --permutations 19")));
    EXPECT_EQ(read_bytes(job / "run/scores/manual.csv"), manual);
    EXPECT_EQ(read_bytes(job / "run/statistics/sizes.csv"), sizes);
  }

  std::filesystem::copy(job / "run", job / "other", std::filesystem::copy_options::recursive);
  EXPECT_THAT(job("stats run -o other").output, HasSubstr("holds another run"));
  write_text(job / "templates.csv", placed);
  EXPECT_EQ(job("landmarks run --templates templates.csv -o bones").status, 2);
  EXPECT_EQ(read_bytes(job / "bones/landmarks.csv"), placed);
}

LandmarkSet some_points(const LandmarkSet& set, const Indices& labels, const Indices& points) {
  LandmarkSet part{set.specimen, {}, set.points(points, Eigen::all)};
  for (const int label : labels) part.labels.push_back(set.labels[label]);
  return part;
}

TEST(Guides, SetThePoseAndTheMapOfTheirSpecimenAlone) {
  const SmallJob job(8);
  const auto truth = read_landmarks({job.path() / "bones/landmarks.csv"});
  const Indices labels{0, 2, 4, 6, 8};
  const LandmarkSet reference = some_points(truth[0], labels, labels);
  const auto guided_by = [&](const LandmarkSet& set, int ranks = 1) {
    write_landmarks(job.path() / "guides.csv", {reference, set});
    return job.analyse("run", "--guides guides.csv", ranks);
  };
  const auto run = job.path() / "run";
  const auto size = [&] { return std::sqrt(std::stod(cell_of(run, truth[1].specimen, "area"))); };
  const auto carried_points = [&] {
    write_landmarks(job.path() / "template.csv", {reference});
    EXPECT_TRUE(ran(job("landmarks run --templates template.csv -o carried")));
    return read_landmarks({job.path() / "carried/landmarks.csv"})[1].points;
  };

  const Outcome swapped = guided_by(some_points(truth[1], labels, {0, 6, 4, 2, 8}));
  EXPECT_EQ(swapped.status, 2);
  EXPECT_THAT(swapped.output, HasSubstr(truth[1].labels[2] + " and " + truth[1].labels[6]));

  const LandmarkSet right = some_points(truth[1], labels, labels);
  ASSERT_TRUE(ran(guided_by(right)));
  EXPECT_EQ(cell_of(run, truth[1].specimen, "status"), "ok");
  EXPECT_LT((carried_points() - right.points).rowwise().norm().maxCoeff() / size(), 0.015);

  // The map follows a point that is moved along the surface, against what the shapes suggest.
  const TriangleMesh mesh = read_mesh(job.path() / "bones/meshes" / (truth[1].specimen + ".ply"));
  Index vertex = 0;
  ((mesh.vertices.rowwise() - right.points.row(0)).rowwise().norm().array() - 0.08 * size())
      .abs()
      .minCoeff(&vertex);
  LandmarkSet moved = right;
  moved.points.row(0) = mesh.vertices.row(vertex);
  const Outcome again = guided_by(moved, 2);
  ASSERT_TRUE(ran(again));
  EXPECT_THAT(again.output, testing::ContainsRegex("zoomout[^\n]*is reused"));
  EXPECT_LT((carried_points().row(0) - moved.points.row(0)).norm() / size(), 0.03);

  const Outcome too_few = guided_by(some_points(truth[1], {0, 2}, {0, 2}));
  EXPECT_EQ(too_few.status, 2);
  EXPECT_THAT(too_few.output, HasSubstr("at least three"));
}

}  // namespace
}  // namespace morphvq
