#include <algorithm>
#include <cstddef>

#include "kernels/buffer.hpp"
#include "kernels/cuda/cuda_kernels.hpp"
#include "kernels/cuda/nearest.cuh"
#include "kernels/cuda/runtime.cuh"
#include "kernels/cuda/small_products.cuh"
#include "kernels/map_kernels.hpp"

namespace morphvq::kernels::cuda {
namespace {

constexpr int entry_threads = 256;

dim3 grid_of_entries(std::size_t count) {
  return {static_cast<unsigned>((count + entry_threads - 1) / entry_threads)};
}

__device__ __forceinline__ std::size_t this_entry() {
  return std::size_t{blockIdx.x} * entry_threads + threadIdx.x;
}

/// Adds arrays of `size` that lie one after another, in order and in the precision of the total.
template <class Total>
__global__ void add_parts(const float* __restrict__ parts, int count, std::size_t size,
                          Total* __restrict__ total) {
  const std::size_t entry = this_entry();
  if (entry >= size) return;
  Total sum = 0;
  for (int part = 0; part < count; ++part) sum += parts[part * size + entry];
  total[entry] = sum;
}

__global__ void step_entries(const ShiftedStep step, std::size_t size) {
  const std::size_t entry = this_entry();
  if (entry >= size) return;
  const float shifted = step.image[entry] - step.shifts[entry % step.vectors] * step.current[entry];
  step.next[entry] = step.scale * shifted - (step.previous == nullptr ? 0 : step.previous[entry]);
}

struct PullBackSums {
  const PullBack* maps;

  __device__ ProductSum sum(int index) const {
    const PullBack& map = maps[index];
    return {map.size_2, map.size_1, map.points, 1, map.fmap_12};
  }
  __device__ FactorPair factors(int index, int /*term*/) const {
    const PullBack& map = maps[index];
    return {{map.projector_2.data, map.projector_2.stride, map.projector_2.transposed},
            {map.basis_1.data, map.basis_1.stride, true, map.p2p_21}};
  }
};

/// Sum `slice * block_rows + row` takes every `slices`-th block of that row.
struct BlockRowSums {
  BlockProduct product;
  int slices;
  float* parts;

  __device__ std::size_t panel() const {
    return static_cast<std::size_t>(product.block_size) * product.vectors;
  }
  __device__ int first_block(int index) const {
    return product.row_starts[index % product.block_rows] + index / product.block_rows;
  }
  __device__ ProductSum sum(int index) const {
    const int end = product.row_starts[index % product.block_rows + 1];
    return {product.block_size, product.vectors, product.block_size,
            (end - first_block(index) + slices - 1) / slices, parts + index * panel()};
  }
  __device__ FactorPair factors(int index, int term) const {
    const MatrixBlock block = product.blocks[first_block(index) + term * slices];
    const std::size_t size = product.block_size;
    return {{product.stored + block.stored * size * size, product.block_size, block.transposed},
            {product.in + block.column * panel(), product.vectors, true}};
  }
};

struct PanelProducts {
  InnerProduct product;
  float* parts;

  __device__ ProductSum sum(std::size_t panel) const {
    const int n = product.vectors;
    return {n, n, product.panel_rows, 1, parts + panel * n * n};
  }
  __device__ FactorPair factors(std::size_t panel, int /*term*/) const {
    const std::size_t start = panel * product.panel_rows * product.vectors;
    return {{product.a + start, product.vectors, true}, {product.b + start, product.vectors, true}};
  }
};

class CudaMapKernels final : public MapKernels {
 public:
  void nearest_neighbours(std::span<const NearestSearch> batch) override {
    cuda::nearest_neighbours(batch);
  }

  void pull_back(std::span<const PullBack> batch) override {
    int rows = 0;
    int columns = 0;
    for (const PullBack& map : batch) {
      rows = std::max(rows, map.size_2);
      columns = std::max(columns, map.size_1);
    }
    const auto maps = Buffer<PullBack>::from(device(), batch);
    sum_products(PullBackSums{maps.data()}, batch.size(), rows, columns);
  }

  void block_product(const BlockProduct& product) override {
    if (product.block_rows == 0) return;
    // A block for each row would leave most of a GPU idle, so rows are summed in slices.
    constexpr int enough_blocks = 1024;
    constexpr int most_slices = 8;
    const int slices = std::clamp(enough_blocks / product.block_rows, 1, most_slices);
    const std::size_t size =
        static_cast<std::size_t>(product.block_rows) * product.block_size * product.vectors;
    Buffer<float> parts(device(), slices * size);
    sum_products(BlockRowSums{product, slices, parts.data()}, slices * product.block_rows,
                 product.block_size, product.vectors);
    launch(add_parts<float>, grid_of_entries(size), entry_threads, 0, parts.data(), slices, size,
           product.out);
  }

  void inner_product(const InnerProduct& product) override {
    const std::size_t size = static_cast<std::size_t>(product.vectors) * product.vectors;
    Buffer<float> parts(device(), product.panels * size);
    sum_products(PanelProducts{product, parts.data()}, product.panels, product.vectors,
                 product.vectors);
    launch(add_parts<double>, grid_of_entries(size), entry_threads, 0, parts.data(), product.panels,
           size, product.out);
  }

  void shifted_step(const ShiftedStep& step) override {
    const std::size_t size = static_cast<std::size_t>(step.rows) * step.vectors;
    launch(step_entries, grid_of_entries(size), entry_threads, 0, step, size);
  }
};

}  // namespace

MapKernels& map_kernels() {
  static CudaMapKernels kernels;
  return kernels;
}

}  // namespace morphvq::kernels::cuda
