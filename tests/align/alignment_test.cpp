#include "morphvq/align/alignment.hpp"

#include <gtest/gtest.h>

#include <Eigen/Geometry>
#include <cmath>

#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/remesh.hpp"
#include "morphvq/mesh/vertex_order.hpp"
#include "morphvq/parallel/pair_graph.hpp"
#include "morphvq/synth/synth.hpp"
#include "support/random_arrays.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

OrientedSamples oriented_samples(const TriangleMesh& mesh) {
  const TriangleMesh ordered = in_farthest_point_order(mesh);
  const Points positions =
      (ordered.vertices.rowwise() - surface_centroid(mesh)) / std::sqrt(surface_area(mesh));
  return {positions.cast<float>(), vertex_normals(ordered).cast<float>()};
}

Alignment aligned(const Communicator& comm, const std::vector<TriangleMesh>& meshes) {
  const auto n = static_cast<int>(meshes.size());
  ShapeTable<OrientedSamples> samples(n);
  for (const int shape : owned_shapes(comm, n)) samples[shape] = oriented_samples(meshes[shape]);
  return align_collection(comm, samples, all_pairs(n), std::vector(n, Side::unknown), {},
                          ignore_progress);
}

/// Like a skull: a snout, a crest and two cheeks, the same on both sides of the plane y = 0 but
/// for a slight, individual lopsidedness.
TriangleMesh symmetric_shape(Random& random) {
  TriangleMesh mesh = icosphere(4);
  const Eigen::RowVector4d sizes = 0.5 + 0.08 * random_matrix(1, 4, random).cast<double>().array();
  const double lopsided = 0.01 * random.normal();
  for (auto vertex : mesh.vertices.rowwise()) {
    const auto bump = [&](double x, double y, double z) {
      return std::exp(-4 * (vertex - Point(x, y, z).normalized()).squaredNorm());
    };
    vertex *= 1 + 2 * sizes[0] * bump(1, 0, 0) + sizes[1] * bump(-1, 0, 1) +
              (sizes[2] + lopsided) * bump(0, 1, -1) + sizes[2] * bump(0, -1, -1);
    vertex[1] *= 0.3 + sizes[3];
  }
  mesh.vertices *= random_rotation(random);
  return remesh(mesh, 1500 + random.below(200));
}

TEST(RigidFit, RecoversTheTurnOfAShuffledCopyOfEitherHand) {
  Random random(1, "copy");
  const Matrix cloud =
      normalised_cloud(oriented_samples(synthetic_bone({}, 0).mesh).positions.topRows(64));
  for (const double hand : {1.0, -1.0}) {
    const Eigen::Matrix3d turn = hand * random_rotation(random);
    const Matrix copy = cloud(random.distinct(64, 64), Eigen::all) * turn.transpose().cast<float>();
    const PairFit fit = fit_pair(cloud, copy);
    EXPECT_EQ(fit.prefers_mirror(), hand < 0);
    EXPECT_TRUE(fit.best().turn.isApprox(turn, 1e-5));
    EXPECT_LT(fit.best().distance, 1e-3);
  }
}

TEST(SurfaceFit, BringsTwoSamplingsOfABoneTogetherFromTenDegreesOff) {
  const OrientedSamples first = oriented_samples(synthetic_bone({.vertices = 4000}, 0).mesh);
  const OrientedSamples second = oriented_samples(synthetic_bone({.vertices = 5000}, 0).mesh);
  const Eigen::AngleAxisd off(0.17, Eigen::Vector3d(1, 2, 2) / 3);
  const RigidFit fit = fit_surfaces(first, second, off.matrix());
  EXPECT_LT(Eigen::AngleAxisd(fit.turn).angle(), 0.005);
  // The samples are 0.03 apart, so a distance between points would be about 0.01.
  EXPECT_LT(fit.distance, 0.001);
}

TEST(DistributedAlignment, PosesHandedBonesAndMirrorsTheMinority) {
  std::vector<SyntheticBone> bones;
  std::vector<TriangleMesh> meshes;
  int left = 0;
  for (int index = 0; index < 11; ++index) {
    bones.push_back(synthetic_bone({.vertices = 1500}, index));
    meshes.push_back(bones.back().mesh);
    left += bones.back().left ? 1 : 0;
  }
  ASSERT_TRUE(left > 0 && left < 11);
  const Alignment alignment = aligned(Communicator::world(), meshes);
  const auto posed_landmarks = [&](int shape) {
    return Matrix(normalised_cloud(bones[shape].landmarks.points.cast<float>()) *
                  alignment.poses[shape].cast<float>());
  };
  const auto pseudolandmarks = [&](int shape) {
    return Matrix(
        oriented_samples(meshes[shape]).positions(alignment.pseudolandmarks[shape], Eigen::all) *
        alignment.poses[shape].cast<float>());
  };
  for (int shape = 0; shape < 11; ++shape) {
    EXPECT_EQ(alignment.poses[shape].determinant() < 0, bones[shape].left == (left < 6));
    // A wrong pose would put unit-norm configurations about 1 apart.
    EXPECT_LT((posed_landmarks(shape) - posed_landmarks(0)).norm(), 0.3);
    // 256 points on unit area are 0.06 apart; unrelated points would be 0.35 apart.
    EXPECT_LT((pseudolandmarks(shape) - pseudolandmarks(0)).rowwise().norm().mean(), 0.1);
  }
  const Alignment alone = aligned(Communicator::self(), meshes);
  EXPECT_EQ(alignment.poses, alone.poses);
  EXPECT_EQ(alignment.pseudolandmarks, alone.pseudolandmarks);
}

TEST(Alignment, NeverMirrorsSymmetricShapes) {
  Random random(1, "symmetric");
  std::vector<TriangleMesh> meshes(9);
  for (TriangleMesh& mesh : meshes) mesh = symmetric_shape(random);
  const std::vector<Indices> collections{
      {0, 1, 2, 3, 4, 5, 6, 7, 8}, {0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 0, 0, 1, 1, 1, 2, 2, 2}};
  for (const Indices& members : collections) {
    std::vector<TriangleMesh> chosen;
    for (const int member : members) chosen.push_back(meshes[member]);
    const Alignment alignment = aligned(Communicator::self(), chosen);
    EXPECT_FALSE(alignment.handed) << alignment.asymmetry;
    for (const Eigen::Matrix3d& pose : alignment.poses) EXPECT_GT(pose.determinant(), 0);
  }
}

}  // namespace
}  // namespace morphvq
