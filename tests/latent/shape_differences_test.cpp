#include "morphvq/latent/shape_differences.hpp"

#include <gtest/gtest.h>

#include "kernels/cpu/cpu_device.hpp"
#include "morphvq/latent/consistent_zoomout.hpp"
#include "morphvq/latent/frozen_panel.hpp"
#include "morphvq/parallel/pair_graph.hpp"
#include "support/bones.hpp"
#include "support/distances.hpp"

namespace morphvq {
namespace {

using kernels::cpu_device;

const RegistrationSettings small_registration{.levels = 12, .samples = 800};
const ZoomOutSettings small_zoomout{.first_size = 20, .last_size = 30, .step = 5, .samples = 800};

RefinedMaps refine(const Communicator& comm, const ShapeTable<SurfaceFields>& surfaces,
                   const ShapeTable<Matrix>& latent, const Pairs& pairs) {
  ZoomOutShapes shapes{ShapeTable<Eigenbasis>(surfaces.size()),
                       ShapeTable<Matrix>(surfaces.size())};
  for (const int shape : owned_shapes(comm, surfaces.size())) {
    const SurfaceFields samples = surfaces[shape].first(small_zoomout.samples);
    shapes.bases[shape] = samples.basis;
    shapes.anchors[shape] =
        anchor_features(samples, latent[shape].topRows(samples.size()), PanelSettings().weights);
  }
  return consistent_zoomout(comm, cpu_device(), shapes, my_pairs(comm, pairs), {}, small_zoomout, 1,
                            ignore_progress);
}

/// Registered bones, of which every rank has all.
struct RegisteredBones {
  explicit RegisteredBones(int count)
      : bones(posed_bones(count)),
        surfaces(owned_fields(Communicator::self(), bones)),
        deformations(register_jointly(Communicator::self(), cpu_device(), surfaces,
                                      small_registration, 1, ignore_progress)) {
    for (int shape = 0; shape < count; ++shape) {
      latent.push_back(
          latent_positions(surfaces[shape], deformations[shape], surfaces[shape].size()));
    }
  }

  [[nodiscard]] MatrixD conformal_rows(const LimitShape& limit) const {
    MatrixD rows(bones.size(), limit.spectrum.size() * limit.spectrum.size());
    for (Index shape = 0; shape < rows.rows(); ++shape) {
      rows.row(shape) =
          conformal_difference(limit.bases[shape], surfaces[shape].basis.values, limit.spectrum)
              .reshaped()
              .cast<double>();
    }
    return rows;
  }

  std::vector<PosedBone> bones;
  ShapeTable<SurfaceFields> surfaces;
  ShapeTable<Deformation> deformations;
  ShapeTable<Matrix> latent;
};

/// Three copies of one bone, the last enlarged by `factor`, matched point for point.
LimitShape limit_of_copies(float factor, ShapeTable<SurfaceFields>& copies) {
  copies.assign(3, posed_bone(0).fields);
  const ShapeTable<Matrix> latent(3, copies[0].positions);
  copies[2].basis.vectors /= factor;
  copies[2].basis.values /= factor * factor;
  return refine(Communicator::self(), copies, latent, all_pairs(3)).limit_shape;
}

void expect_conformal_identity(const LimitShape& limit, const ShapeTable<SurfaceFields>& copies) {
  const Index m = limit.spectrum.size();
  for (std::size_t shape = 0; shape < copies.size(); ++shape) {
    EXPECT_TRUE(conformal_difference(limit.bases[shape], copies[shape].basis.values, limit.spectrum)
                    .bottomRightCorner(m - 1, m - 1)
                    .isIdentity(5e-3F));
  }
}

TEST(ShapeDifferences, CopiesOfAShapeGiveIdentityOperators) {
  ShapeTable<SurfaceFields> copies;
  const LimitShape limit = limit_of_copies(1, copies);
  for (const Matrix& Y : limit.bases) EXPECT_TRUE(area_difference(Y).isIdentity(5e-3F));
  expect_conformal_identity(limit, copies);
}

TEST(ShapeDifferences, APlantedScalingShowsInTheAreaOperatorAlone) {
  // Areas 1, 1 and 2.25 have the mean 17/12, and scaling keeps all angles.
  ShapeTable<SurfaceFields> copies;
  const LimitShape limit = limit_of_copies(1.5F, copies);
  EXPECT_TRUE((area_difference(limit.bases[0]) * 17 / 12).isIdentity(5e-3F));
  EXPECT_TRUE((area_difference(limit.bases[2]) * 17 / 12 / 2.25F).isIdentity(5e-3F));
  expect_conformal_identity(limit, copies);
}

TEST(ShapeDifferences, ADownWeightedOutlierDoesNotDisturbTheOthers) {
  constexpr int n = 12;
  const RegisteredBones collection(n);
  RefinedMaps refined =
      refine(Communicator::self(), collection.surfaces, collection.latent, all_pairs(n));
  MapNetwork& network = refined.network;
  for (std::size_t e = 0; e < network.pairs.size(); ++e) {
    if (network.pairs[e].second != n - 1) continue;
    network.weights[e] = {0.02, 0.02};
    network.maps[e].fmap_12.bottomRows(10) *= 0.5F;
  }
  ShapeTable<Vector> eigenvalues;
  for (const SurfaceFields& surface : collection.surfaces)
    eigenvalues.push_back(surface.basis.values);
  const LimitShape disturbed = LimitShapeSolver(Communicator::self(), cpu_device(), eigenvalues, 1)
                                   .solve(network, 30, 21, 1e-4);
  EXPECT_GT(distance_correlation(collection.conformal_rows(refined.limit_shape).topRows(n - 1),
                                 collection.conformal_rows(disturbed).topRows(n - 1)),
            0.98);
  // Latent functions that had collapsed onto the outlier would give it n times their mean energy.
  EXPECT_LT(
      symmetric_eigen(area_difference(disturbed.bases[n - 1]).cast<double>()).values.maxCoeff(), 2);
}

TEST(DistributedZoomOut, TheSparseGraphAgreesWithAllPairs) {
  constexpr int n = 24;
  const Communicator comm = Communicator::world();
  const RegisteredBones collection(n);
  const auto variables = [&](const Communicator& ranks, const Pairs& pairs) {
    LimitShape limit = refine(ranks, collection.surfaces, collection.latent, pairs).limit_shape;
    share_with_all(ranks, limit.bases);
    return collection.conformal_rows(limit);
  };
  Matrix spectra(n, 10);
  for (int shape = 0; shape < n; ++shape)
    spectra.row(shape) = collection.surfaces[shape].basis.values.head(10);
  Random random(1, "graph");
  const Pairs sparse = sparse_pairs(Communicator::self(), spectra, 2, 3, random);
  ASSERT_LT(2 * sparse.size(), all_pairs(n).size());
  const MatrixD from_sparse = variables(comm, sparse);
  EXPECT_GT(distance_correlation(from_sparse, variables(comm, all_pairs(n))), 0.98);
  EXPECT_GT(distance_correlation(from_sparse, variables(Communicator::self(), sparse)), 0.998);
}

TEST(FrozenPanel, AnotherTriangulationOfABoneLandsOnIt) {
  constexpr int n = 8;
  const RegisteredBones collection(n);
  const LimitShape limit =
      refine(Communicator::self(), collection.surfaces, collection.latent, all_pairs(n))
          .limit_shape;
  const PanelSettings settings;
  std::vector<PanelMember> members;
  for (int shape = 1; shape < n; ++shape) {
    members.push_back(panel_member(collection.surfaces[shape], collection.deformations[shape],
                                   limit.bases[shape], small_registration, settings));
  }
  const FrozenPanel panel(cpu_device(), members, small_registration, settings);
  const auto variables = [&](const SurfaceFields& surface) {
    return conformal_difference(panel.fit(surface, 30).latent_basis, surface.basis.values,
                                limit.spectrum);
  };
  const Matrix original = variables(collection.surfaces[0]);
  const float to_copy = (variables(posed_bone(0, 1900).fields) - original).norm();
  for (int shape = 1; shape < n; ++shape) {
    EXPECT_LT(to_copy, 0.4F * (variables(collection.surfaces[shape]) - original).norm());
  }
}

TEST(FrozenPanel, MembersComeFromEveryClusterAndOnlyFromCandidates) {
  const Matrix signatures{{0}, {1}, {2}, {10}, {11}, {12}, {13}, {14}};
  EXPECT_EQ(choose_panel(signatures, {0, 1, 2, 5, 7}, 2), (Indices{5, 1}));
  EXPECT_EQ(choose_panel(signatures, {2, 6}, 5).size(), 2U);
}

}  // namespace
}  // namespace morphvq
