#include <gtest/gtest.h>

#include "kernels/cpu/cpu_device.hpp"
#include "morphvq/maps/functional_maps.hpp"
#include "morphvq/maps/registration.hpp"
#include "morphvq/parallel/pair_graph.hpp"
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

/// The CPU, with as little free memory as it is told, and a note of its largest allocation.
class CrampedDevice final : public kernels::Device {
 public:
  explicit CrampedDevice(std::size_t free_bytes) : free_bytes_(free_bytes) {}
  std::string name() const override { return cpu_.name(); }
  std::size_t free_memory() override { return free_bytes_; }
  void* allocate(std::size_t bytes) override {
    largest_allocation = std::max(largest_allocation, bytes);
    return cpu_.allocate(bytes);
  }
  void release(void* memory) noexcept override { cpu_.release(memory); }
  void copy_to_device(void* to, const void* from, std::size_t bytes) override {
    cpu_.copy_to_device(to, from, bytes);
  }
  void copy_to_host(void* to, const void* from, std::size_t bytes) override {
    cpu_.copy_to_host(to, from, bytes);
  }
  void set_zero(void* memory, std::size_t bytes) override { cpu_.set_zero(memory, bytes); }
  void gemm(const kernels::Gemm& product) override { cpu_.gemm(product); }
  bool symmetric_eigen(std::span<double> matrix, std::span<double> values) override {
    return cpu_.symmetric_eigen(matrix, values);
  }
  kernels::MapKernels& maps() override { return cpu_.maps(); }
  kernels::NetworkKernels& network() override { return cpu_.network(); }

  std::size_t largest_allocation = 0;

 private:
  kernels::Device& cpu_ = cpu_device();
  std::size_t free_bytes_;
};

TEST(FunctionalMaps, KeepToTheFreeMemoryAndDoNotDependOnIt) {
  constexpr int n = 14;
  Random random(1, "batches");
  ShapeTable<Matrix> bases(n);
  for (int shape = 0; shape < n; ++shape) bases[shape] = random_matrix(90 + shape, 6, random);
  const auto fit_on = [&](kernels::Device& device) {
    return MapFitter(Communicator::self(), device, all_pairs(n), bases).fit(bases, 6);
  };
  CrampedDevice roomy(std::size_t{1} << 30);
  const std::vector<PairMaps> expected = fit_on(roomy);
  for (const std::size_t free_bytes : {0, 120'000}) {
    CrampedDevice cramped(free_bytes);
    const std::vector<PairMaps> maps = fit_on(cramped);
    EXPECT_LT(10 * cramped.largest_allocation, roomy.largest_allocation);
    for (std::size_t e = 0; e < expected.size(); ++e) {
      ASSERT_EQ(maps[e].fmap_12, expected[e].fmap_12);
      ASSERT_EQ(maps[e].fmap_21, expected[e].fmap_21);
    }
  }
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
    EXPECT_TRUE(latent[shape] == alone[shape]);
  }
  EXPECT_LT(registered, 0.8 * rigid);
}

}  // namespace
}  // namespace morphvq
