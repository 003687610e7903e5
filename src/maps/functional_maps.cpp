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

  constexpr std::size_t batch_size = 512;  // Bounds the memory that point maps take.
  const auto area = static_cast<std::size_t>(size) * size;
  std::vector<PairMaps> maps(pairs_.size(), {Matrix(size, size), Matrix(size, size)});
  for (std::size_t start = 0; start < pairs_.size(); start += batch_size) {
    const auto pairs =
        std::span(pairs_).subspan(start, std::min(batch_size, pairs_.size() - start));
    std::vector<CloudPair> batch;
    for (const Pair& pair : pairs) {
      batch.push_back({clouds[pair.first].cloud(), clouds[pair.second].cloud()});
    }
    const Matches matches(device_, batch, clouds[shapes_.front()].columns());

    kernels::Buffer<float> fmaps(device_, 2 * pairs.size() * area);
    std::vector<kernels::PullBack> pulls;
    const auto pull = [&](int from, int to, const int* p2p) {
      pulls.push_back({projectors[to].operand(), device_bases_[from].operand(), p2p,
                       clouds[to].rows(), size, size, fmaps.data() + pulls.size() * area});
    };
    for (std::size_t e = 0; e < pairs.size(); ++e) {
      pull(pairs[e].first, pairs[e].second, matches.device_p2p_21(e));
      pull(pairs[e].second, pairs[e].first, matches.device_p2p_12(e));
    }
    device_.maps().pull_back(pulls);
    for (std::size_t e = 0; e < pairs.size(); ++e) {
      fmaps.download(maps[start + e].fmap_12, 2 * e * area);
      fmaps.download(maps[start + e].fmap_21, (2 * e + 1) * area);
    }
  }
  return maps;
}

}  // namespace morphvq
