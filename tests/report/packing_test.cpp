#include <gtest/gtest.h>
#include <openssl/evp.h>
#include <zlib.h>

#include <Eigen/Geometry>
#include <limits>
#include <map>

#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/sampling.hpp"
#include "morphvq/mesh/vertex_order.hpp"
#include "src/report/coarse_mesh.hpp"
#include "src/report/packed_specimens.hpp"
#include "support/scratch_folder.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

/// As packed_array.hpp describes the format.
MatrixD unpack(const PackedArray& packed) {
  const std::vector<unsigned char> text(packed.text.begin(), packed.text.end());
  std::vector<unsigned char> deflated(text.size());
  EVP_DecodeBlock(deflated.data(), text.data(), static_cast<int>(text.size()));
  MatrixD values(packed.rows, packed.columns);
  std::vector<unsigned char> bytes(5 * values.size());
  uLongf size = bytes.size();
  EXPECT_EQ(uncompress(bytes.data(), &size, deflated.data(), deflated.size()), Z_OK);
  auto next = bytes.begin();
  for (auto column : values.colwise()) {
    long level = 0;
    for (double& value : column) {
      long zigzag = 0;
      for (long weight = 1, byte = 128; byte >= 128; weight *= 128) {
        byte = *next++;
        zigzag += byte % 128 * weight;
      }
      level += zigzag % 2 == 0 ? zigzag / 2 : -(zigzag + 1) / 2;
      value = level * packed.step;
    }
  }
  return values;
}

TEST(PackedArray, KeepsEveryValueToHalfAStep) {
  MatrixD values(4, 2);
  values << 0, 1e5, -0.0634, -1e5, 0.064, 3.3333, -8.1925, 0;
  EXPECT_LE((unpack(pack_array(values, 1e-3)) - values).cwiseAbs().maxCoeff(), 5.0001e-4);
  EXPECT_EQ(unpack(pack_in_levels(MatrixD::Zero(3, 1), 255)), MatrixD::Zero(3, 1));
}

TEST(PackedArray, RefusesWhatThePageCouldNotRead) {
  for (const double value : {std::numeric_limits<double>::quiet_NaN(), 1e9}) {
    EXPECT_THROW((void)pack_array(MatrixD::Constant(1, 1, value), 1), std::domain_error);
  }
}

TriangleMesh coarsened(const TriangleMesh& mesh, int count) {
  const CoarseMesh coarse = coarsen(mesh, farthest_points(mesh.vertices, count));
  return {mesh.vertices(coarse.vertices, Eigen::all), coarse.faces};
}

TEST(CoarseMesh, ASphereStaysClosedAndRound) {
  const TriangleMesh sphere = coarsened(icosphere(4), 400);
  ASSERT_EQ(sphere.vertices.rows(), 400);
  std::map<std::pair<int, int>, int> crossings;
  double volume = 0;
  for (Index f = 0; f < sphere.faces.rows(); ++f) {
    volume += area_vector(sphere, f).dot(sphere.vertices.row(sphere.faces(f, 0))) / 3;
    for (int corner = 0; corner < 3; ++corner) {
      const int from = sphere.faces(f, corner);
      const int to = sphere.faces(f, (corner + 1) % 3);
      crossings[std::minmax(from, to)] += from < to ? 1 : -1;
    }
  }
  for (const auto& [edge, balance] : crossings) EXPECT_EQ(balance, 0);
  // 400 even points on a sphere enclose about 1.6% less than it does.
  EXPECT_NEAR(volume / (4 * M_PI / 3), 0.984, 0.01);
}

TEST(CoarseMesh, TheTwoSidesOfAThinPlateStayApart) {
  TriangleMesh upper = flat_grid(30);
  upper.vertices.col(2).setConstant(0.001);
  const TriangleMesh plate = coarsened(joined(flat_grid(30), upper), 200);
  ASSERT_GT(plate.faces.rows(), 50);
  for (const auto face : plate.faces.rowwise()) {
    EXPECT_EQ(plate.vertices(face[0], 2), plate.vertices(face[1], 2));
    EXPECT_EQ(plate.vertices(face[0], 2), plate.vertices(face[2], 2));
  }
}

/// Ellipsoids of different proportions, whose vertices correspond by number. Their embedding is of
/// the kind that the paper's preset stores: mixed functions on the sphere, none of them a position.
class DistributedSpecimens : public testing::Test {
 protected:
  DistributedSpecimens() {
    const TriangleMesh sphere = in_farthest_point_order(icosphere(3));
    const Matrix p = sphere.vertices.cast<float>();
    Matrix functions(p.rows(), 5);
    functions << Vector::Ones(p.rows()), p.col(0).cwiseProduct(p.col(1)), p.col(2) + p.col(0),
        p.col(2) - p.col(0), -p.col(1);
    Store store = Store::create(folder_ / "analysis.h5");
    for (int i = 0; i < 5; ++i) {
      const Eigen::Vector3d radii(0.2, 0.38 + 0.01 * i, 0.3);
      meshes.push_back({sphere.vertices * radii.asDiagonal(), sphere.faces});
      store.write(specimen_path(i, "surface/mesh"), meshes.back());
      store.write(specimen_path(i, "surface/embedding"), functions);
      study_.names.push_back(std::to_string(i));
      study_.summaries.emplace_back();
    }
    store.close();
  }

  [[nodiscard]] PackedSpecimens pack(const Communicator& comm) const {
    return pack_specimens(comm, Store::open(folder_ / "analysis.h5"), study_);
  }

  std::vector<TriangleMesh> meshes;

 private:
  ScratchFolder folder_;
  Study study_;
};

TEST_F(DistributedSpecimens, PlacesLieOnTheTypicalShapeInItsPrincipalAxes) {
  const PackedSpecimens packed = pack(Communicator::self());
  const Eigen::Matrix3d axes = MatrixD::Map(packed.view.rotation.data(), 3, 3);
  EXPECT_NEAR(axes.determinant(), 1, 1e-9);
  EXPECT_NEAR(std::abs(axes(1, 0)), 1, 1e-6);  // The longest axis lies across the view.
  for (int i = 0; i < 5; ++i) {
    const Eigen::Vector3d to_mean(1, 0.4 / (0.38 + 0.01 * i), 1);
    const MatrixD expected = unpack(packed.meshes[i].positions) * to_mean.asDiagonal() * axes;
    // Both are rounded, by up to 0.0007 and 0.0013.
    EXPECT_LT((unpack(packed.meshes[i].places) - expected).cwiseAbs().maxCoeff(), 0.0025);
  }
}

TEST_F(DistributedSpecimens, TheRootGetsEachSpecimensOwnMesh) {
  const Communicator world = Communicator::world();
  const PackedSpecimens packed = pack(world);
  if (!world.is_root()) return;
  ASSERT_EQ(packed.meshes.size(), meshes.size());
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    const TriangleMesh read{unpack(packed.meshes[i].positions),
                            unpack(packed.meshes[i].faces).cast<int>()};
    // Neighbours in the list differ by 2% in area.
    EXPECT_NEAR(surface_area(read) / surface_area(meshes[i]), 1, 0.002);
  }
}

}  // namespace
}  // namespace morphvq
