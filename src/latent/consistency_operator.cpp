#include "morphvq/latent/consistency_operator.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "morphvq/base/dense.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

/// ‖A⁸‖^(1/8) in the Frobenius norm: above a symmetric matrix's largest eigenvalue, and close to
/// it.
double largest_eigenvalue_bound(const Matrix& A) {
  const double scale = A.norm();
  Matrix power = A.normalized();
  for (int squaring = 0; squaring < 3; ++squaring) power = product(power, power);
  return scale * std::pow(power.norm(), 1.0 / 8);
}

Indices with_shapes_of(const Indices& owned, const Pairs& pairs) {
  const Indices touched = shapes_in(pairs);
  Indices all;
  std::set_union(owned.begin(), owned.end(), touched.begin(), touched.end(),
                 std::back_inserter(all));
  return all;
}

}  // namespace

ConsistencyOperator::ConsistencyOperator(const Communicator& comm, kernels::Device& device,
                                         int shape_count, const MapNetwork& network, int size)
    : device_(device),
      size_(size),
      owned_(owned_shapes(comm, shape_count)),
      local_(with_shapes_of(owned_, network.pairs)),
      exchange_(comm, local_),
      degrees_(shape_count, 0) {
  for (std::size_t e = 0; e < network.pairs.size(); ++e) {
    for (const int shape : {network.pairs[e].first, network.pairs[e].second}) {
      degrees_[shape] += network.weights[e].weight_12 + network.weights[e].weight_21;
    }
  }
  comm.sum(degrees_);
  const ShapeTable<Matrix> diagonal = diagonal_blocks(network);
  // Each term of the form joins two shapes, so the matrix is at most twice its block diagonal.
  for (const int shape : owned_) {
    upper_bound_ = std::max(upper_bound_, 2 * largest_eigenvalue_bound(diagonal[shape]));
  }
  upper_bound_ = comm.max(upper_bound_);
  store_blocks(network, diagonal);
}

ShapeTable<Matrix> ConsistencyOperator::diagonal_blocks(const MapNetwork& network) const {
  std::vector<Indices> pairs_at(degrees_.size());
  for (int e = 0; e < std::ssize(network.pairs); ++e) {
    pairs_at[network.pairs[e].first].push_back(e);
    pairs_at[network.pairs[e].second].push_back(e);
  }
  ShapeTable<Matrix> diagonal(degrees_.size());
  parallel_for(local_.size(), [&](int i) {
    const int shape = local_[i];
    Matrix sum = Matrix::Zero(size_, size_);
    for (const int e : pairs_at[shape]) {
      const bool first = network.pairs[e].first == shape;
      const Matrix& leaving = first ? network.maps[e].fmap_12 : network.maps[e].fmap_21;
      const auto [weight_12, weight_21] = network.weights[e];
      sum +=
          static_cast<float>(first ? weight_12 : weight_21) * transposed_product(leaving, leaving);
      sum.diagonal().array() += static_cast<float>(first ? weight_21 : weight_12);
    }
    diagonal[shape] = sum / static_cast<float>(degrees_[shape]);
  });
  exchange_.sum_to_owners(diagonal);
  return diagonal;
}

void ConsistencyOperator::store_blocks(const MapNetwork& network,
                                       const ShapeTable<Matrix>& diagonal) {
  const auto area = static_cast<std::size_t>(size_) * size_;
  const auto row_of = [&](int shape) {
    return static_cast<int>(std::lower_bound(local_.begin(), local_.end(), shape) - local_.begin());
  };
  stored_ = kernels::Buffer<float>(device_, (owned_.size() + network.pairs.size()) * area);
  std::vector<std::vector<kernels::MatrixBlock>> rows(local_.size());
  int stored = 0;
  for (const int shape : owned_) {
    rows[row_of(shape)].push_back({row_of(shape), stored, false});
    stored_.upload(diagonal[shape], stored++ * area);
  }
  for (std::size_t e = 0; e < network.pairs.size(); ++e) {
    const auto [first, second] = network.pairs[e];
    const double scale = -1 / std::sqrt(degrees_[first] * degrees_[second]);
    const Matrix block_21 =
        static_cast<float>(scale * network.weights[e].weight_12) * network.maps[e].fmap_12 +
        static_cast<float>(scale * network.weights[e].weight_21) *
            network.maps[e].fmap_21.transpose();
    rows[row_of(second)].push_back({row_of(first), stored, false});
    rows[row_of(first)].push_back({row_of(second), stored, true});
    stored_.upload(block_21, stored++ * area);
  }

  Indices row_starts{0};
  std::vector<kernels::MatrixBlock> blocks;
  for (const auto& row : rows) {
    blocks.insert(blocks.end(), row.begin(), row.end());
    row_starts.push_back(static_cast<int>(blocks.size()));
  }
  row_starts_ = kernels::Buffer<int>::from(device_, row_starts);
  blocks_ = kernels::Buffer<kernels::MatrixBlock>::from(device_, blocks);
}

ShapeTable<Matrix> ConsistencyOperator::apply(ShapeTable<Matrix> block) const {
  exchange_.fetch(block);
  if (!local_.empty()) {
    const Matrix& any = block[local_.front()];
    const std::size_t panel = any.size();
    kernels::Buffer<float> in(device_, local_.size() * panel);
    kernels::Buffer<float> out(device_, in.size());
    for (std::size_t row = 0; row < local_.size(); ++row)
      in.upload(block[local_[row]], row * panel);
    device_.maps().block_product({static_cast<int>(local_.size()), size_,
                                  static_cast<int>(any.cols()), row_starts_.data(), blocks_.data(),
                                  stored_.data(), in.data(), out.data()});
    for (std::size_t row = 0; row < local_.size(); ++row) {
      out.download(block[local_[row]], row * panel);
    }
  }
  exchange_.sum_to_owners(block);
  exchange_.release(block);
  return block;
}

}  // namespace morphvq
