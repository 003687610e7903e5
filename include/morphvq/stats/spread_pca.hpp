#pragma once
#include <functional>
#include <vector>

#include "morphvq/parallel/communicator.hpp"
#include "morphvq/stats/pca.hpp"

namespace morphvq {

/// Which rows of a table this rank holds. Every row is on one rank.
struct SpreadRows {
  Index count = 0;    ///< On all ranks.
  Indices numbers;    ///< Of this rank's rows in the whole.
  Indices reference;  ///< Numbers in the whole, rising: as for principal_components().

  /// The places of the reference rows among this rank's.
  [[nodiscard]] Indices my_reference() const;
};

/// row(0), row(1), … for this rank's rows, made on its threads. A rank with none still learns the
/// width. Collective.
[[nodiscard]] MatrixD own_rows(const Communicator& comm, const SpreadRows& spread,
                               const std::function<VectorD(int)>& row);

/// All ranks' rows in order, on every rank: for narrow or short tables. Collective.
[[nodiscard]] MatrixD whole_table(const Communicator& comm, const MatrixD& rows,
                                  const SpreadRows& spread);

/// Takes the mean of the reference from this rank's rows, and returns it. Collective.
VectorD centre_on_reference(const Communicator& comm, MatrixD& rows, const SpreadRows& spread);

/// Aᵀ B, of which each rank gives its own rows. Collective.
[[nodiscard]] MatrixD summed_product(const Communicator& comm, const MatrixD& A, const MatrixD& B);

/// principal_components() of several tables whose rows are spread alike, with the scores of this
/// rank's rows. No rank holds more of a table of p variables than its own rows and about p²
/// numbers, and the tables' eigenproblems go to different ranks or threads. Collective.
[[nodiscard]] std::vector<PrincipalComponents> principal_components(const Communicator& comm,
                                                                    std::vector<MatrixD> tables,
                                                                    const SpreadRows& spread);

}  // namespace morphvq
