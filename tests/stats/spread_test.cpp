#include <gtest/gtest.h>

#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/stats/labels.hpp"
#include "morphvq/stats/procrustes.hpp"
#include "morphvq/stats/spread_pca.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

/// The first row is outside the reference.
SpreadRows spread_rows(const Communicator& comm, int count) {
  Indices reference = first_indices(count);
  reference.erase(reference.begin());
  return {count, owned_shapes(comm, count), reference};
}

TEST(DistributedComponents, AreThoseOfTheWholeTableWhetherItIsTallOrWide) {
  const Communicator comm = Communicator::world();
  Random random(1, "tables");
  const SpreadRows spread = spread_rows(comm, 300);
  std::vector<MatrixD> whole;
  std::vector<MatrixD> mine;
  for (const int columns : {5, 270, 400}) {
    whole.emplace_back(random_matrix(300, columns, random).cast<double>().array() + 3);
    mine.push_back(pick_rows(whole.back(), spread.numbers));
  }
  const auto found = principal_components(comm, mine, spread);
  for (std::size_t table = 0; table < whole.size(); ++table) {
    const PrincipalComponents expected = principal_components(whole[table], spread.reference);
    EXPECT_TRUE(found[table].variances.isApprox(expected.variances, 1e-10));
    EXPECT_TRUE(found[table].scores.isApprox(pick_rows(expected.scores, spread.numbers), 1e-7));
  }
}

TEST(DistributedProcrustes, GivesTheDistancesOfOneRank) {
  const Communicator comm = Communicator::world();
  Random random(1, "configurations");
  for (const int count : {3, 11}) {
    const SpreadRows spread = spread_rows(comm, count);
    const MatrixD whole = (0.1 * random_matrix(count, 24, random).cast<double>()).rowwise() +
                          random_matrix(1, 24, random).cast<double>().row(0);
    const MatrixD expected = procrustes_coordinates(whole, spread.reference);
    MatrixD found = MatrixD::Zero(count, 24);
    found(spread.numbers, Eigen::all) =
        procrustes_coordinates(pick_rows(whole, spread.numbers), spread.my_reference(), comm);
    comm.sum(std::span(found.data(), found.size()));
    EXPECT_TRUE((found * found.transpose()).isApprox(expected * expected.transpose(), 1e-9));
  }
}

}  // namespace
}  // namespace morphvq
