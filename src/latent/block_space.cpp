#include "morphvq/latent/block_space.hpp"

#include <algorithm>

#include "kernels/map_kernels.hpp"

namespace morphvq {

BlockSpace::BlockSpace(const Communicator& comm, kernels::Device& device, int shape_count,
                       const Indices& needed, int size)
    : comm_(comm),
      device_(device),
      shape_count_(shape_count),
      size_(size),
      exchange_(comm, needed),
      shapes_(owned_shapes(comm, shape_count)) {
  const auto lent = std::stable_partition(shapes_.begin(), shapes_.end(),
                                          [&](int shape) { return !exchange_.is_lent(shape); });
  first_lent_ = lent - shapes_.begin();
  first_borrowed_ = shapes_.size();
  for (const int shape : needed) {
    if (owner_of(comm, shape) != comm.rank()) shapes_.push_back(shape);
  }
}

VectorBlock BlockSpace::allocate(int vectors) const {
  return {{device_, shapes_.size() * size_ * vectors}, vectors};
}

ShapeTable<Matrix> BlockSpace::read(const VectorBlock& block, std::size_t first,
                                    std::size_t end) const {
  Matrix run(static_cast<Index>(end - first) * size_, block.vectors);
  block.values.download(run, first * size_ * block.vectors);
  ShapeTable<Matrix> panels(shape_count_);
  for (std::size_t i = first; i < end; ++i) {
    panels[shapes_[i]] = run.middleRows(static_cast<Index>(i - first) * size_, size_);
  }
  return panels;
}

void BlockSpace::write(const ShapeTable<Matrix>& panels, std::size_t first, std::size_t end,
                       VectorBlock& block) const {
  Matrix run(static_cast<Index>(end - first) * size_, block.vectors);
  for (std::size_t i = first; i < end; ++i) {
    run.middleRows(static_cast<Index>(i - first) * size_, size_) = panels[shapes_[i]];
  }
  block.values.upload(run, first * size_ * block.vectors);
}

VectorBlock BlockSpace::upload(const ShapeTable<Matrix>& panels) const {
  // A rank that owns no shape has to be told the width.
  const Index vectors = owned().empty() ? 0 : panels[owned().front()].cols();
  VectorBlock block = allocate(static_cast<int>(comm_.max(static_cast<double>(vectors))));
  write(panels, 0, first_borrowed_, block);
  return block;
}

ShapeTable<Matrix> BlockSpace::download(const VectorBlock& block) const {
  return read(block, 0, first_borrowed_);
}

MatrixD BlockSpace::inner_product(const VectorBlock& A, const VectorBlock& B) const {
  MatrixD sum(A.vectors, A.vectors);
  kernels::Buffer<double> mine(device_, sum.size());
  device_.maps().inner_product({static_cast<int>(first_borrowed_), size_, A.vectors,
                                A.values.data(), B.values.data(), mine.data()});
  mine.download(sum);
  comm_.sum(std::span(sum.data(), sum.size()));
  return sum;
}

VectorBlock BlockSpace::rotated(const VectorBlock& A, const MatrixD& R) const {
  const auto rotation = kernels::Buffer<float>::from(device_, Matrix(R.cast<float>()));
  VectorBlock result = allocate(static_cast<int>(R.cols()));
  device_.gemm({.rows = owned_rows(),
                .columns = result.vectors,
                .depth = A.vectors,
                .a = {A.values.data(), A.vectors},
                .b = {rotation.data(), result.vectors},
                .c = result.values.data(),
                .c_stride = result.vectors});
  return result;
}

void BlockSpace::fetch(VectorBlock& block) const {
  ShapeTable<Matrix> panels = read(block, first_lent_, first_borrowed_);
  exchange_.fetch(panels);
  write(panels, first_borrowed_, shapes_.size(), block);
}

void BlockSpace::sum_to_owners(VectorBlock& block) const {
  ShapeTable<Matrix> panels = read(block, first_lent_, shapes_.size());
  exchange_.sum_to_owners(panels);
  write(panels, first_lent_, first_borrowed_, block);
}

}  // namespace morphvq
