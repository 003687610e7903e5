#include "morphvq/latent/limit_shape.hpp"

#include <gtest/gtest.h>

#include "kernels/cpu/cpu_device.hpp"
#include "morphvq/latent/blame_shift.hpp"
#include "morphvq/latent/block_eigensolver.hpp"
#include "morphvq/latent/cycle_weights.hpp"
#include "morphvq/parallel/pair_graph.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

constexpr int map_size = 9;

/// Orthogonal maps that commute around every cycle, plus noise; a pair's follow from the pair
/// alone.
MapNetwork noisy_network(const Pairs& pairs, float noise) {
  const auto frame = [](int shape) {
    Random random(1, "frame", shape);
    return Matrix(
        symmetric_eigen(row_gram(random_matrix(map_size, map_size, random).cast<double>()))
            .vectors.cast<float>());
  };
  MapNetwork network{.pairs = pairs, .maps = {}, .weights = {}};
  for (const auto [first, second] : pairs) {
    Random random(1, "noise", 100 * first + second);
    const Matrix exact = frame(second) * frame(first).transpose();
    network.maps.push_back({exact + noise * random_matrix(map_size, map_size, random),
                            exact.transpose() + noise * random_matrix(map_size, map_size, random)});
    network.weights.push_back({random.uniform(0.2, 1), random.uniform(0.2, 1)});
  }
  return network;
}

/// D^(−1/2) W D^(−1/2), term by term from its definition.
MatrixD assembled_form(int n, const MapNetwork& network) {
  const Index k = map_size;
  MatrixD W = MatrixD::Zero(n * k, n * k);
  VectorD degrees = VectorD::Zero(n * k);
  const auto add = [&](int from, int to, const Matrix& fmap, double weight) {
    MatrixD residual = MatrixD::Zero(k, n * k);
    residual.middleCols(from * k, k) = fmap.cast<double>();
    residual.middleCols(to * k, k) = -MatrixD::Identity(k, k);
    W += weight * residual.transpose() * residual;
    for (const int shape : {from, to}) degrees.segment(shape * k, k).array() += weight;
  };
  for (std::size_t e = 0; e < network.pairs.size(); ++e) {
    const auto [first, second] = network.pairs[e];
    add(first, second, network.maps[e].fmap_12, network.weights[e].weight_12);
    add(second, first, network.maps[e].fmap_21, network.weights[e].weight_21);
  }
  const VectorD scales = degrees.cwiseSqrt().cwiseInverse();
  return scales.asDiagonal() * W * scales.asDiagonal();
}

TEST(DistributedLimitShape, EigenvaluesAreThoseOfTheAssembledMatrix) {
  const Communicator comm = Communicator::world();
  for (const int n : {2, 8}) {  // With two shapes, some ranks have nothing.
    const Pairs pairs = all_pairs(n);
    const ConsistencyOperator W(comm, kernels::cpu_device(), n,
                                noisy_network(my_pairs(comm, pairs), 0.08F), map_size);
    ShapeTable<Matrix> block(n);
    for (const int shape : owned_shapes(comm, n)) {
      Random random(1, "start", shape);
      block[shape] = random_matrix(map_size, map_size, random);
    }
    const VectorD values = lowest_eigenvectors(W, block, 6, 1e-4);
    const VectorD exact = symmetric_eigen(assembled_form(n, noisy_network(pairs, 0.08F))).values;
    EXPECT_LT((values - exact.head(map_size)).head(6).cwiseAbs().maxCoeff(), 1e-5);
    EXPECT_GE(W.upper_bound(), exact.maxCoeff());
  }
}

TEST(LimitShape, ASolveThatFailsGivesNoAnswer) {
  const auto solve = [](const MapNetwork& network, double tolerance) {
    return LimitShapeSolver(Communicator::self(), kernels::cpu_device(),
                            ShapeTable<Vector>(4, Vector::Ones(map_size)), 1)
        .solve(network, map_size, 5, tolerance);
  };
  MapNetwork network = noisy_network(all_pairs(4), 0.05F);
  EXPECT_NO_THROW(solve(network, 1e-4));
  EXPECT_THROW(solve(network, 1e-12), std::runtime_error);  // Beyond single precision.
  network.maps[2].fmap_12(3, 3) = std::nanf("");
  EXPECT_THROW(solve(network, 1e-4), std::runtime_error);
}

TEST(LimitShape, BasesAreConsistentOrthonormalAndCanonical) {
  constexpr int n = 6;
  Random random(1, "spectra");
  ShapeTable<Vector> eigenvalues(n);
  for (Vector& values : eigenvalues) values = random_matrix(map_size, 1, random).cwiseAbs();
  const MapNetwork network = noisy_network(all_pairs(n), 0);
  const LimitShape limit =
      LimitShapeSolver(Communicator::self(), kernels::cpu_device(), eigenvalues, 1)
          .solve(network, map_size, map_size, 1e-5);
  Matrix gram = Matrix::Zero(map_size, map_size);
  Matrix energy = gram;
  for (int shape = 0; shape < n; ++shape) {
    const Matrix& Y = limit.bases[shape];
    gram += Y.transpose() * Y / n;
    energy += Y.transpose() * eigenvalues[shape].asDiagonal() * Y / n;
  }
  EXPECT_TRUE(gram.isIdentity(1e-4F));
  EXPECT_TRUE(energy.isApprox(Matrix(limit.spectrum.asDiagonal()), 1e-4F));
  for (std::size_t e = 0; e < network.pairs.size(); ++e) {
    const auto [first, second] = network.pairs[e];
    EXPECT_TRUE(limit.bases[second].isApprox(network.maps[e].fmap_12 * limit.bases[first], 1e-3F));
  }
}

TEST(CycleWeights, BlameSolvesASmallProgramme) {
  // Map 0 lies on both cycles and costs 1/5 a unit; the others cost 1/2 and 1/3. So it takes all 3.
  const VectorD blame = blame_maps(Communicator::self(), 6, {{{0, 1, 2}, 2}, {{0, 3, 4}, 3}});
  EXPECT_LT((blame - 3 * VectorD::Unit(6, 0)).cwiseAbs().maxCoeff(), 1e-2) << blame.transpose();
}

TEST(DistributedCycleWeights, BlameFindsPlantedFaultsWhicheverRankHasACycle) {
  constexpr int shapes = 12;
  VectorD planted = VectorD::Zero(Index{shapes} * shapes);
  for (int i = 0; i + 5 < shapes; i += 2) planted[i * shapes + i + 5] = 1 + i;
  const Communicator comm = Communicator::world();
  std::vector<Cycle> mine;
  for (const auto [i, j] : my_pairs(comm, all_pairs(shapes))) {
    for (int k = j + 1; k < shapes; ++k) {
      for (const auto& [b, c] : {std::pair(j, k), std::pair(k, j)}) {
        const std::array maps{i * shapes + b, b * shapes + c, c * shapes + i};
        mine.push_back({maps, 0.01 + planted(maps).sum()});
      }
    }
  }
  // A faulty map lies on ten costly cycles, so its blame is much the cheapest.
  const VectorD blame = blame_maps(comm, shapes * shapes, mine);
  EXPECT_LT((blame - planted).cwiseAbs().maxCoeff(), 0.03);
  for (const Cycle& cycle : mine) EXPECT_GT(blame(cycle.maps).sum(), cycle.cost - 1e-3);
}

TEST(CycleWeights, TheShiftKeepsEveryCycleAndNoFurtherShiftIsCheaper) {
  constexpr int shapes = 7;
  const Pairs pairs = all_pairs(shapes);
  const auto as_table = [&](const VectorD& values) {
    MatrixD table = MatrixD::Zero(shapes, shapes);
    for (Index e = 0; e < std::ssize(pairs); ++e) {
      table(pairs[e].first, pairs[e].second) = values[2 * e];
      table(pairs[e].second, pairs[e].first) = values[2 * e + 1];
    }
    return table;
  };
  for (int seed = 0; seed < 10; ++seed) {
    Random random(seed, "shift");
    VectorD prices(2 * pairs.size());
    VectorD blame(prices.size());
    for (double& price : prices) price = random.uniform(1, 1.1);
    for (double& value : blame) value = random.uniform(0, 1);
    const MatrixD shifted = as_table(cheapest_shift(shapes, pairs, prices, blame));
    EXPECT_GE(shifted.minCoeff(), 0);
    const MatrixD change = shifted - as_table(blame);
    for (const auto [i, j] : pairs) {
      EXPECT_NEAR(change(0, i) + change(i, j) + change(j, 0), 0, 1e-12);
      EXPECT_NEAR(change(i, j) + change(j, i), 0, 1e-12);
    }
    // A shift is optimal if no set of shapes can pass blame from its leaving maps to cheaper ones.
    const MatrixD price = as_table(prices);
    for (unsigned set = 1; set + 1 < 1U << shapes; ++set) {
      Indices in;
      Indices out;
      for (int shape = 0; shape < shapes; ++shape)
        ((set >> shape & 1U) != 0 ? in : out).push_back(shape);
      if (price(in, out).sum() > price(out, in).sum()) {
        EXPECT_LT(shifted(in, out).minCoeff(), 1e-12) << "seed " << seed << ", set " << set;
      }
    }
  }
}

TEST(DistributedCycleWeights, OnlyTheCorruptedMapLosesItsWeight) {
  const Communicator comm = Communicator::world();
  MapNetwork network = noisy_network(my_pairs(comm, all_pairs(8)), 0.02F);
  const Pair corrupted{2, 5};
  for (std::size_t e = 0; e < network.pairs.size(); ++e) {
    if (network.pairs[e] == corrupted) network.maps[e].fmap_21.row(0) *= -1;
  }
  const std::vector<PairWeights> weights = cycle_weights(comm, 8, network);
  for (std::size_t e = 0; e < weights.size(); ++e) {
    EXPECT_GT(weights[e].weight_12, 0.001);
    EXPECT_EQ(weights[e].weight_21 < 0.001, network.pairs[e] == corrupted);
  }
}

}  // namespace
}  // namespace morphvq
