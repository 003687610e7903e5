#include "morphvq/latent/consistency_operator.hpp"

#include <algorithm>
#include <cmath>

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

}  // namespace

ConsistencyOperator::ConsistencyOperator(const Communicator& comm, kernels::Device& device,
                                         int shape_count, const MapNetwork& network, int size)
    : space_(comm, device, shape_count, shapes_in(network.pairs), size), degrees_(shape_count, 0) {
  for (std::size_t e = 0; e < network.pairs.size(); ++e) {
    for (const int shape : {network.pairs[e].first, network.pairs[e].second}) {
      degrees_[shape] += network.weights[e].weight_12 + network.weights[e].weight_21;
    }
  }
  comm.sum(degrees_);
  const ShapeTable<Matrix> diagonal = diagonal_blocks(network);
  // Each term of the form joins two shapes, so the matrix is at most twice its block diagonal.
  for (const int shape : space_.owned()) {
    upper_bound_ = std::max(upper_bound_, 2 * largest_eigenvalue_bound(diagonal[shape]));
  }
  upper_bound_ = comm.max(upper_bound_);
  store_blocks(network, diagonal);
  index_blocks(network.pairs);
}

ShapeTable<Matrix> ConsistencyOperator::diagonal_blocks(const MapNetwork& network) const {
  std::vector<Indices> pairs_at(degrees_.size());
  for (int e = 0; e < std::ssize(network.pairs); ++e) {
    pairs_at[network.pairs[e].first].push_back(e);
    pairs_at[network.pairs[e].second].push_back(e);
  }
  ShapeTable<Matrix> diagonal(degrees_.size());
  parallel_for(space_.shapes().size(), [&](int i) {
    const int shape = space_.shapes()[i];
    Matrix sum = Matrix::Zero(space_.size(), space_.size());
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
  space_.exchange().sum_to_owners(diagonal);
  return diagonal;
}

void ConsistencyOperator::store_blocks(const MapNetwork& network,
                                       const ShapeTable<Matrix>& diagonal) {
  const std::span<const int> owned = space_.owned();
  const Index size = space_.size();
  const std::size_t count = owned.size() + network.pairs.size();
  const auto make_block = [&](std::size_t stored, auto&& block) {
    if (stored < owned.size()) {
      block = diagonal[owned[stored]];
      return;
    }
    const std::size_t e = stored - owned.size();
    const auto [first, second] = network.pairs[e];
    const double scale = -1 / std::sqrt(degrees_[first] * degrees_[second]);
    block = static_cast<float>(scale * network.weights[e].weight_12) * network.maps[e].fmap_12 +
            static_cast<float>(scale * network.weights[e].weight_21) *
                network.maps[e].fmap_21.transpose();
  };
  constexpr std::size_t blocks_per_copy = 256;
  stored_ = kernels::Buffer<float>(space_.device(), count * size * size);
  Matrix blocks;
  for (std::size_t start = 0; start < count; start += blocks_per_copy) {
    const std::size_t part = std::min(blocks_per_copy, count - start);
    blocks.resize(static_cast<Index>(part) * size, size);
    parallel_for(part, [&](int i) { make_block(start + i, blocks.middleRows(i * size, size)); });
    stored_.upload(blocks, start * size * size);
  }
}

void ConsistencyOperator::index_blocks(const Pairs& pairs) {
  const Indices& shapes = space_.shapes();
  Indices row_of(degrees_.size());
  for (int row = 0; row < std::ssize(shapes); ++row) row_of[shapes[row]] = row;
  std::vector<std::vector<kernels::MatrixBlock>> rows(shapes.size());
  int stored = 0;
  for (const int shape : space_.owned()) rows[row_of[shape]].push_back({row_of[shape], stored++});
  for (const auto [first, second] : pairs) {
    rows[row_of[second]].push_back({row_of[first], stored, false});
    rows[row_of[first]].push_back({row_of[second], stored++, true});
  }

  Indices row_starts{0};
  std::vector<kernels::MatrixBlock> blocks;
  for (const auto& row : rows) {
    blocks.insert(blocks.end(), row.begin(), row.end());
    row_starts.push_back(static_cast<int>(blocks.size()));
  }
  row_starts_ = kernels::Buffer<int>::from(space_.device(), row_starts);
  blocks_ = kernels::Buffer<kernels::MatrixBlock>::from(space_.device(), blocks);
}

VectorBlock ConsistencyOperator::apply(VectorBlock& block) const {
  space_.fetch(block);
  VectorBlock image = space_.allocate(block.vectors);
  space_.device().maps().block_product({static_cast<int>(space_.shapes().size()), space_.size(),
                                        block.vectors, row_starts_.data(), blocks_.data(),
                                        stored_.data(), block.values.data(), image.values.data()});
  space_.sum_to_owners(image);
  return image;
}

}  // namespace morphvq
