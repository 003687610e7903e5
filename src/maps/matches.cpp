#include "morphvq/maps/matches.hpp"

#include <utility>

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

std::size_t pairs_per_batch(kernels::Device& device, std::span<const CloudPair> pairs,
                            int dimensions, std::size_t further_bytes) {
  constexpr std::size_t enough_to_fill_a_device = 512;
  std::size_t points = 1;
  for (const CloudPair& pair : pairs) {
    points = std::max<std::size_t>(points, pair.first.count + pair.second.count);
  }
  const std::size_t bytes =
      points * (sizeof(int) + kernels::search_scratch_per_point(dimensions)) + further_bytes;
  // Half is left to other threads and to fragmentation.
  return std::clamp<std::size_t>(device.free_memory() / 2 / bytes, 1, enough_to_fill_a_device);
}

std::vector<PointMaps> match_pairs(kernels::Device& device, std::span<const CloudPair> pairs,
                                   int dimensions) {
  const std::size_t batch_size = pairs_per_batch(device, pairs, dimensions);
  std::vector<PointMaps> maps;
  for (std::size_t start = 0; start < pairs.size(); start += batch_size) {
    const auto batch = pairs.subspan(start, std::min(batch_size, pairs.size() - start));
    for (PointMaps& pair : Matches(device, batch, dimensions).download()) {
      maps.push_back(std::move(pair));
    }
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
