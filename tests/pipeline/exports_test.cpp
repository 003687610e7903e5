#include <gmock/gmock.h>

#include <Eigen/Geometry>
#include <iterator>
#include <sstream>

#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/creases.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/synth/synth.hpp"
#include "program.hpp"

namespace morphvq {
namespace {

using testing::HasSubstr;

/// A table's numbers, from a column on.
MatrixD numbers_in(const std::filesystem::path& file, const std::string& header, int first_column) {
  const Table table = read_table(file, {header});
  MatrixD numbers(table.rows.size(), table.header.size() - first_column);
  for (Index row = 0; row < numbers.rows(); ++row) {
    for (Index c = 0; c < numbers.cols(); ++c) {
      numbers(row, c) = std::stod(table.rows[row].cells[first_column + c]);
    }
  }
  return numbers;
}

std::vector<double> vtp_scalars(const std::filesystem::path& file, const std::string& name) {
  const std::string text = read_bytes(file);
  std::istringstream numbers(text.substr(text.find('>', text.find("Name=\"" + name)) + 1));
  return {std::istream_iterator<double>(numbers), {}};
}

class Exports : public testing::Test {
 protected:
  static constexpr int count = 36;

  /// One run serves all the tests.
  static const SmallJob& job() {
    static const SmallJob bones(count);
    static const Outcome outcome =
        bones.analyse("run", "--preset fast --groups bones/groups.csv --group-by group");
    if (outcome.status != 0) throw std::runtime_error(outcome.output);
    return bones;
  }

  static TriangleMesh file_mesh(int bone) {
    return read_mesh(job() / "bones/meshes" / (synthetic_name(bone) + ".ply"));
  }

  static Points to_common(int bone, const Points& points) {
    const MatrixD T = numbers_in(job() / "run/exports/transforms.csv", "m11", 1)
                          .row(bone)
                          .reshaped<Eigen::RowMajor>(4, 4);
    return points.rowwise().homogeneous().eval().lazyProduct(T.topRows(3).transpose());
  }

  /// The true site of the bump in the common frame: the mean over group 0, 1 or 2.
  static Point bump_site(int group) {
    const auto truth = read_landmarks({job() / "bones/landmarks.csv"});
    const auto row = std::ranges::find(truth[0].labels, planted_landmark) - truth[0].labels.begin();
    Point sum = Point::Zero();
    for (int bone = group; bone < count; bone += 3)
      sum += to_common(bone, truth[bone].points).row(row);
    return 3 * sum / count;
  }
};

TEST_F(Exports, ThePlantedBumpLightsUpThereAndNowhereElse) {
  const TriangleMesh mean = read_mesh(job() / "run/exports/means/mean.ply");
  EXPECT_EQ(sharp_edge_share(mean), 0);
  const VectorD distances = (mean.vertices.rowwise() - bump_site(2)).rowwise().norm();
  // In units of √area, the bump has faded at 0.12, and the bone is 0.9 long. The few latent
  // functions of these small settings resolve no more than about 0.25.
  for (const auto& [kind, reach] : {std::pair{"offset", 0.12}, {"area", 0.3}}) {
    const auto file = job() / "run/exports/heat_maps" / (std::string(kind) + "_gamma_vs_alpha.vtp");
    const std::vector<double> p = vtp_scalars(file, "p_corrected");
    ASSERT_EQ(std::ssize(p), distances.size());
    std::vector<double> lit;
    for (Index vertex = 0; vertex < distances.size(); ++vertex) {
      if (p[vertex] <= 0.05) lit.push_back(distances[vertex]);
    }
    EXPECT_THAT(lit, testing::Contains(testing::Lt(0.05))) << kind;
    EXPECT_THAT(lit, testing::Each(testing::Lt(reach))) << kind;
  }
  Index nearest = 0;
  distances.minCoeff(&nearest);
  const auto offsets =
      vtp_scalars(job() / "run/exports/heat_maps/offset_gamma_vs_alpha.vtp", "value");
  const double height = 100 * vertex_normals(mean).row(nearest).dot(bump_site(2) - bump_site(0));
  EXPECT_NEAR(offsets[nearest], height, 0.3 * height);  // The maps round off its tip.
}

TEST_F(Exports, TransformsCarryFilesOntoTheAlignedMeshesAndPoints) {
  const MatrixD dense = numbers_in(job() / "run/exports/dense.csv", "x1", 1);
  const MatrixD aligned_dense = numbers_in(job() / "run/exports/dense_aligned.csv", "x1", 1);
  const auto mirrored = column_of(job() / "run/specimens.csv", "mirrored");
  for (const char* side : {"0", "1"}) {
    const auto bone = static_cast<int>(std::ranges::find(mirrored, side) - mirrored.begin());
    const TriangleMesh file = file_mesh(bone);
    const auto exported = job() / "run/exports/aligned" / (synthetic_name(bone) + ".ply");
    EXPECT_THAT(read_bytes(exported), HasSubstr("\ncomment SPACE=LPS\n"));
    const TriangleMesh aligned = read_mesh(exported);
    const TriangleMesh moved{to_common(bone, file.vertices), file.faces};
    ASSERT_EQ(aligned.faces.rows(), file.faces.rows());
    const double outward = *side == '1' ? -1 : 1;
    for (int face = 0; face < file.faces.rows(); face += 97) {
      EXPECT_TRUE(area_vector(aligned, face).isApprox(outward * area_vector(moved, face), 1e-4));
    }
    const Points points = dense.row(bone).reshaped<Eigen::RowMajor>(Eigen::AutoSize, 3);
    EXPECT_TRUE(to_common(bone, points)
                    .reshaped<Eigen::RowMajor>()
                    .transpose()
                    .isApprox(aligned_dense.row(bone), 1e-6));
    const SurfaceLocator locator(aligned);
    const Points common = to_common(bone, points);
    for (const auto point : common.rowwise()) {
      EXPECT_LT((position(aligned, locator.closest(point)) - point).norm(), 1e-6);
    }
  }
}

TEST_F(Exports, RanksAgreeAndAnEarlierGroupingLeavesNothingBehind) {
  const std::string stats = "stats run -o again --groups bones/groups.csv --group-by ";
  ASSERT_TRUE(ran(job()(stats + "group", 3)));
  for (const char* name : {"groups_offset.vtp", "conformal_gamma_vs_alpha.vtp"}) {
    EXPECT_THAT(
        vtp_scalars(job() / "again/exports/heat_maps" / name, "p_corrected"),
        testing::Pointwise(testing::DoubleNear(0.0051),
                           vtp_scalars(job() / "run/exports/heat_maps" / name, "p_corrected")));
  }
  const auto own = job().write("again/exports/means/group_mine.ply", "mine");
  ASSERT_TRUE(ran(job()(stats + "side")));
  EXPECT_TRUE(exists(job() / "again/exports/means/group_L.ply"));
  EXPECT_FALSE(exists(job() / "again/exports/means/group_alpha.ply"));
  EXPECT_FALSE(exists(job() / "again/exports/heat_maps/groups_offset.ply"));
  EXPECT_EQ(read_bytes(own), "mine");
}

TEST_F(Exports, APairsMapsCarryTheTrueLandmarksAndUndoEachOther) {
  ASSERT_TRUE(ran(job()("map run BONE_0001 bone_0004.ply -o pair")));
  const TriangleMesh source = read_mesh(job() / "pair/source_coloured.ply");
  const TriangleMesh target = read_mesh(job() / "pair/target_coloured.ply");
  const MatrixD rows = numbers_in(job() / "pair/source_to_target.csv", "face", 0);
  ASSERT_EQ(rows.rows(), file_mesh(0).vertices.rows());
  EXPECT_EQ(rows.middleCols(1, 3), source.vertices);
  const TriangleMesh image{rows.rightCols(3), source.faces};
  for (Index v = 0; v < rows.rows(); v += 31) {
    const SurfacePoint point{static_cast<int>(rows(v, 4)), rows.row(v).segment(5, 3)};
    EXPECT_TRUE(position(target, point).isApprox(image.vertices.row(v), 1e-9));
  }
  const auto truth = read_landmarks({job() / "bones/landmarks.csv"});
  const SurfaceLocator locator(source);
  Points carried = truth[0].points;
  for (auto point : carried.rowwise()) point = position(image, locator.closest(point));
  // Edges are 0.027 √area long.
  EXPECT_LT((carried - truth[3].points).rowwise().norm().mean(),
            0.03 * std::sqrt(surface_area(target)));

  const MatrixD forth = numbers_in(job() / "pair/fmap_source_to_target.csv", "phi1", 0);
  const MatrixD back = numbers_in(job() / "pair/fmap_target_to_source.csv", "phi1", 0);
  EXPECT_TRUE(back.lazyProduct(forth).eval().topLeftCorner(15, 15).isIdentity(0.05));
}

TEST_F(Exports, ASpecimenMapsOntoItselfAndAStrangerIsRefused) {
  ASSERT_TRUE(ran(job()("map run bone_0002 bone_0002 -o self")));
  EXPECT_THAT(column_of(job() / "self/pair_coverage.csv", "coverage"),
              testing::ElementsAre("1", "1"));
  const Outcome refused = job()("map run bone_0001 femur -o none");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.output, HasSubstr("femur is not a specimen"));
  EXPECT_FALSE(exists(job() / "none"));
}

}  // namespace
}  // namespace morphvq
