#include "morphvq/maps/functional_maps.hpp"

#include <algorithm>
#include <utility>

#include "morphvq/base/dense.hpp"
#include "morphvq/maps/surface_fields.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {

MapFitter::MapFitter(const Communicator& comm, kernels::Device& device, Pairs pairs,
                     ShapeTable<Matrix> bases)
    : comm_(comm),
      device_(device),
      pairs_(std::move(pairs)),
      shapes_(shapes_in(pairs_)),
      exchange_(comm, shapes_),
      grams_(bases.size()),
      device_bases_(bases.size()) {
  const Indices owned = owned_shapes(comm, bases.size());
  parallel_for(owned.size(), [&](int i) { grams_[owned[i]] = basis_gram(bases[owned[i]]); });
  exchange_.fetch(bases);
  for (const int shape : shapes_) {
    device_bases_[shape] = DeviceMatrix(device, std::exchange(bases[shape], {}));
  }
}

// fmap_12 = (Φ_2ᵀ Φ_2)⁻¹ (Φ_2ᵀ Φ_1[p2p_21]). In this order nothing of the size of a basis need be
// made, sent and kept for each shape at each level.
std::vector<PairMaps> MapFitter::fit(ShapeTable<Matrix> features, int size) const {
  const Indices owned = owned_shapes(comm_, grams_.size());
  ShapeTable<Matrix> inverse_grams(grams_.size());
  parallel_for(owned.size(), [&](int i) {
    inverse_grams[owned[i]] = solve_positive_definite(grams_[owned[i]].topLeftCorner(size, size),
                                                      MatrixD::Identity(size, size))
                                  .cast<float>();
  });
  exchange_.fetch(features);
  exchange_.fetch(inverse_grams);
  ShapeTable<DeviceMatrix> clouds(grams_.size());
  for (const int shape : shapes_) {
    clouds[shape] = DeviceMatrix(device_, std::exchange(features[shape], {}));
  }
  return pairs_.empty() ? std::vector<PairMaps>() : fit_in_batches(clouds, inverse_grams, size);
}

std::vector<PairMaps> MapFitter::fit_in_batches(const ShapeTable<DeviceMatrix>& clouds,
                                                const ShapeTable<Matrix>& inverse_grams,
                                                Index size) const {
  std::vector<CloudPair> searches;
  for (const auto [first, second] : pairs_) {
    searches.push_back({clouds[first].cloud(), clouds[second].cloud()});
  }
  const int dimensions = clouds[shapes_.front()].columns();
  const std::size_t area = size * size;
  const std::size_t batch_size =
      pairs_per_batch(device_, searches, dimensions, 2 * area * sizeof(float));
  kernels::Buffer<float> fmaps(device_, 2 * std::min(batch_size, pairs_.size()) * area);
  Matrix stacked(static_cast<Index>(fmaps.size()) / size, size);
  std::vector<PairMaps> maps(pairs_.size());
  for (std::size_t start = 0; start < pairs_.size(); start += batch_size) {
    const std::size_t count = std::min(batch_size, pairs_.size() - start);
    const Matches matches(device_, std::span(searches).subspan(start, count), dimensions);
    std::vector<kernels::PullBack> pulls;
    const auto pull = [&](int from, int to, const int* p2p) {
      const auto k = static_cast<int>(size);
      pulls.push_back({device_bases_[to].operand().transpose(), device_bases_[from].operand(), p2p,
                       clouds[to].rows(), k, k, fmaps.data() + pulls.size() * area});
    };
    for (std::size_t e = 0; e < count; ++e) {
      const auto [first, second] = pairs_[start + e];
      pull(first, second, matches.device_p2p_21(e));
      pull(second, first, matches.device_p2p_12(e));
    }
    device_.maps().pull_back(pulls);
    std::span filled(stacked.data(), pulls.size() * area);
    fmaps.download(filled);
    parallel_for(count, [&](int e) {
      const auto [first, second] = pairs_[start + e];
      maps[start + e] = {
          product(inverse_grams[second], stacked.middleRows(2 * e * size, size)),
          product(inverse_grams[first], stacked.middleRows((2 * e + 1) * size, size))};
    });
  }
  return maps;
}

}  // namespace morphvq
