#include "morphvq/maps/coverage.hpp"

#include <algorithm>

#include "morphvq/base/dense.hpp"
#include "morphvq/maps/matches.hpp"

namespace morphvq {

double bijective_coverage(kernels::Device& device, const Matrix& basis_1, const Matrix& basis_2,
                          const Matrix& fmap_12) {
  const Index size = fmap_12.rows();
  Indices p2p_21 =
      match_clouds(device, basis_1.leftCols(size), product(basis_2.leftCols(size), fmap_12)).p2p_21;
  std::ranges::sort(p2p_21);
  const auto distinct = std::unique(p2p_21.begin(), p2p_21.end()) - p2p_21.begin();
  return static_cast<double>(distinct) / static_cast<double>(p2p_21.size());
}

}  // namespace morphvq
