#include "morphvq/maps/matches.hpp"

namespace morphvq {

Matches::Matches(kernels::Device& device, std::span<const CloudPair> batch, int dimensions) {
  std::size_t total = 0;
  for (const CloudPair& pair : batch) total += pair.first.count + pair.second.count;
  indices_ = kernels::Buffer<int>(device, total);
  int* next = indices_.data();
  for (const CloudPair& pair : batch) {
    searches_.push_back({pair.first, pair.second, dimensions, next, next + pair.first.count});
    next += pair.first.count + pair.second.count;
  }
  device.maps().nearest_neighbours(searches_);
}

std::vector<PointMaps> Matches::download() const {
  Indices all(indices_.size());
  indices_.download(all);
  std::vector<PointMaps> maps;
  auto next = all.begin();
  for (const kernels::NearestSearch& search : searches_) {
    const auto middle = next + search.first.count;
    const auto end = middle + search.second.count;
    maps.push_back({{next, middle}, {middle, end}});
    next = end;
  }
  return maps;
}

PointMaps match_clouds(kernels::Device& device, const Matrix& first, const Matrix& second) {
  const DeviceMatrix device_first(device, first);
  const DeviceMatrix device_second(device, second);
  const CloudPair pair{device_first.cloud(), device_second.cloud()};
  return Matches(device, {&pair, 1}, device_first.columns()).download().front();
}

}  // namespace morphvq
