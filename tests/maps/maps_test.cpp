#include <gtest/gtest.h>

#include "kernels/cpu/cpu_device.hpp"
#include "morphvq/maps/functional_maps.hpp"
#include "morphvq/maps/registration.hpp"
#include "support/bones.hpp"
#include "support/random_arrays.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

using kernels::cpu_device;

TEST(FunctionalMaps, RecoverAKnownChangeOfBasisInBothDirections) {
  // Shape 2 is shape 1 with its points shuffled and Φ_2 = Φ_1 T, so fmap_21 = T and fmap_12 = T⁻¹.
  Random random(1, "fmap");
  const SurfaceFields bone = posed_bone(0).fields.first(500);
  const Matrix T = Matrix::Identity(12, 12) + 0.1F * random_matrix(12, 12, random);
  const Indices order = random.distinct(500, 500);
  const Matrix basis = bone.basis.vectors.leftCols(12);
  const MapFitter fitter(Communicator::self(), cpu_device(), {{0, 1}},
                         {basis, basis(order, Eigen::all) * T});
  const auto maps = fitter.fit({bone.positions, bone.positions(order, Eigen::all)}, 12);
  // The projector's ridge shrinks a map by about 1e-4.
  EXPECT_TRUE(maps[0].fmap_21.isApprox(T, 1e-3F));
  EXPECT_TRUE((maps[0].fmap_12 * T).isIdentity(2e-3F));
}

TEST(Deformation, FitsAPlantedSmoothDisplacement) {
  Random random(1, "planted");
  const SurfaceFields bone = posed_bone(0).fields;
  const Matrix goal =
      latent_positions(bone, {0.01F * random_matrix(3 + 20, 3, random)}, bone.size());
  Matrix pull(600, 4);
  pull << 2 * goal.topRows(600), Vector::Constant(600, 2);
  const Matrix fitted = latent_positions(bone, fit_deformation(bone, pull, 20, 1e-7), bone.size());
  EXPECT_GT((goal - bone.positions).rowwise().norm().mean(), 0.03F);
  EXPECT_LT((goal - fitted).rowwise().norm().maxCoeff(), 1e-3F);
}

TEST(EmbeddedSurface, QueriesEndOnFacesNotOnVertices) {
  Random random(1, "embedding");
  const TriangleMesh grid = flat_grid(6);
  const Matrix positions = grid.vertices.cast<float>();
  const Matrix lift = Matrix::Identity(3, 9) + 0.1F * random_matrix(3, 9, random);
  Matrix truth = Matrix::Zero(50, 3);
  for (float& value : truth.leftCols(2).reshaped()) value = static_cast<float>(random.uniform());
  const auto found = locate_in_embedding(cpu_device(), grid.faces, positions * lift, truth * lift);
  EXPECT_TRUE(interpolate_on_faces(grid.faces, positions, found).isApprox(truth, 1e-5F));
}

TEST(DistributedRegistration, BeatsRigidAlignmentWhateverTheRanks) {
  const std::vector<PosedBone> bones = posed_bones(7);
  const RegistrationSettings settings{.levels = 12, .samples = 800};
  const auto embeddings = [&](const Communicator& comm) {
    const auto deformations = register_jointly(comm, cpu_device(), owned_fields(comm, bones),
                                               settings, 1, ignore_progress);
    ShapeTable<Matrix> latent(bones.size());
    for (const int shape : owned_shapes(comm, bones.size())) {
      latent[shape] = latent_positions(bones[shape].fields, deformations[shape], 1'000'000);
    }
    share_with_all(comm, latent);
    return latent;
  };
  const ShapeTable<Matrix> latent = embeddings(Communicator::world());
  const ShapeTable<Matrix> alone = embeddings(Communicator::self());
  double registered = 0;
  double rigid = 0;
  for (std::size_t shape = 1; shape < bones.size(); ++shape) {
    registered += transfer_error(cpu_device(), bones[0], latent[0], bones[shape], latent[shape]);
    rigid += transfer_error(cpu_device(), bones[0], bones[0].fields.positions, bones[shape],
                            bones[shape].fields.positions);
    EXPECT_LT((latent[shape] - alone[shape]).rowwise().norm().mean(), 1e-3F);
  }
  EXPECT_LT(registered, 0.8 * rigid);
}

}  // namespace
}  // namespace morphvq
