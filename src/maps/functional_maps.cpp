#include "morphvq/maps/functional_maps.hpp"

#include <algorithm>
#include <utility>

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
      bases_(std::move(bases)),
      device_bases_(bases_.size()) {
  exchange_.fetch(bases_);
  for (const int shape : shapes_) device_bases_[shape] = DeviceMatrix(device, bases_[shape]);
  exchange_.release(bases_);
}

std::vector<PairMaps> MapFitter::fit(ShapeTable<Matrix> features, int size) const {
  const Indices owned = owned_shapes(comm_, bases_.size());
  ShapeTable<Matrix> host_projectors(bases_.size());
  parallel_for(owned.size(), [&](int i) {
    host_projectors[owned[i]] = basis_projector(bases_[owned[i]].leftCols(size));
  });
  exchange_.fetch(features);
  exchange_.fetch(host_projectors);
  ShapeTable<DeviceMatrix> clouds(bases_.size());
  ShapeTable<DeviceMatrix> projectors(bases_.size());
  for (const int shape : shapes_) {
    clouds[shape] = DeviceMatrix(device_, std::exchange(features[shape], {}));
    projectors[shape] = DeviceMatrix(device_, std::exchange(host_projectors[shape], {}));
  }

  return pairs_.empty() ? std::vector<PairMaps>() : fit_in_batches(clouds, projectors, size);
}

std::vector<PairMaps> MapFitter::fit_in_batches(const ShapeTable<DeviceMatrix>& clouds,
                                                const ShapeTable<DeviceMatrix>& projectors,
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
      const int k = projectors[to].rows();
      pulls.push_back({projectors[to].operand(), device_bases_[from].operand(), p2p,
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
      maps[start + e] = {stacked.middleRows(2 * e * size, size),
                         stacked.middleRows((2 * e + 1) * size, size)};
    });
  }
  return maps;
}

}  // namespace morphvq
