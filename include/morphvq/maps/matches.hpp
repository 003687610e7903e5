#pragma once
#include <algorithm>
#include <span>
#include <vector>

#include "kernels/buffer.hpp"
#include "kernels/map_kernels.hpp"
#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// A copy of a Matrix on a device.
class DeviceMatrix {
 public:
  DeviceMatrix() = default;
  DeviceMatrix(kernels::Device& device, const Matrix& host)
      : values_(kernels::Buffer<float>::from(device, host)),
        rows_(static_cast<int>(host.rows())),
        columns_(static_cast<int>(host.cols())) {}

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] kernels::Operand operand() const { return {values_.data(), columns_}; }
  /// The first `count` rows as points, or all if there are fewer.
  [[nodiscard]] kernels::Cloud cloud(int count) const {
    return {values_.data(), std::min(count, rows_)};
  }
  [[nodiscard]] kernels::Cloud cloud() const { return cloud(rows_); }

 private:
  kernels::Buffer<float> values_;
  int rows_ = 0;
  int columns_ = 0;
};

struct CloudPair {
  kernels::Cloud first;
  kernels::Cloud second;
};

/// p2p_12[i] is the point of shape 2 that matches point i of shape 1.
struct PointMaps {
  Indices p2p_12;
  Indices p2p_21;
};

/// Nearest neighbours in both directions for a batch of pairs, left on the device.
class Matches {
 public:
  Matches(kernels::Device& device, std::span<const CloudPair> batch, int dimensions);

  [[nodiscard]] const int* device_p2p_12(std::size_t pair) const {
    return searches_[pair].nearest_in_second;
  }
  [[nodiscard]] const int* device_p2p_21(std::size_t pair) const {
    return searches_[pair].nearest_in_first;
  }
  [[nodiscard]] std::vector<PointMaps> download() const;

 private:
  kernels::Buffer<int> indices_;
  std::vector<kernels::NearestSearch> searches_;
};

/// How many of these pairs to match at once, if each needs `further_bytes` besides: few enough for
/// the device's free memory, and at least one. No result depends on it.
[[nodiscard]] std::size_t pairs_per_batch(kernels::Device& device, std::span<const CloudPair> pairs,
                                          int dimensions, std::size_t further_bytes = 0);

/// Any number of pairs, in such batches.
[[nodiscard]] std::vector<PointMaps> match_pairs(kernels::Device& device,
                                                 std::span<const CloudPair> pairs, int dimensions);

/// One pair of host clouds.
[[nodiscard]] PointMaps match_clouds(kernels::Device& device, const Matrix& first,
                                     const Matrix& second);

}  // namespace morphvq
