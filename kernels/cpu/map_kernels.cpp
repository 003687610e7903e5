#include "kernels/map_kernels.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "kernels/cpu/cpu_kernels.hpp"
#include "kernels/cpu/gemm.hpp"
#include "kernels/cpu/nearest.hpp"

namespace morphvq::kernels::cpu {
namespace {

void serial_pull_back(const PullBack& map) {
  // Rows are gathered a few at a time, so that they are still in cache for the product. Zeros fill
  // them to whole vectors, which spares the product a second copy.
  constexpr int chunk = 128;
  constexpr int widest_vector = 16;
  const int width = (map.size_1 + widest_vector - 1) / widest_vector * widest_vector;
  const std::size_t scratch_size = static_cast<std::size_t>(chunk + map.size_2) * width;
  const auto scratch = hwy::AllocateAligned<float>(scratch_size);
  std::fill_n(scratch.get(), scratch_size, 0.0F);
  float* gathered = scratch.get();
  float* sums = gathered + chunk * width;
  for (int first = 0; first < map.points; first += chunk) {
    const int count = std::min(chunk, map.points - first);
    for (int i = 0; i < count; ++i) {
      const std::size_t row = map.p2p_21[first + i];
      std::copy_n(map.basis_1.data + row * map.basis_1.stride, map.size_1, gathered + i * width);
    }
    Operand projector = map.projector_2;
    projector.data +=
        static_cast<std::size_t>(first) * (projector.transposed ? projector.stride : 1);
    serial_gemm({.rows = map.size_2,
                 .columns = width,
                 .depth = count,
                 .a = projector,
                 .b = {gathered, width},
                 .c = sums,
                 .c_stride = width,
                 .accumulate = true});
  }
  for (int i = 0; i < map.size_2; ++i) {
    std::copy_n(sums + i * width, map.size_1, map.fmap_12 + i * map.size_1);
  }
}

void multiply_block_row(const BlockProduct& product, int row) {
  const std::size_t size = product.block_size;
  const std::size_t panel = size * product.vectors;
  float* out = product.out + row * panel;
  std::fill_n(out, panel, 0.0F);
  for (int entry = product.row_starts[row]; entry < product.row_starts[row + 1]; ++entry) {
    const MatrixBlock& block = product.blocks[entry];
    serial_gemm(
        {.rows = product.block_size,
         .columns = product.vectors,
         .depth = product.block_size,
         .a = {product.stored + block.stored * size * size, product.block_size, block.transposed},
         .b = {product.in + block.column * panel, product.vectors},
         .c = out,
         .c_stride = product.vectors,
         .accumulate = true});
  }
}

void step_row(const ShiftedStep& step, std::size_t row) {
  const std::size_t start = row * step.vectors;
  float* next = step.next + start;
  for (int j = 0; j < step.vectors; ++j) {
    next[j] = step.scale * (step.image[start + j] - step.shifts[j] * step.current[start + j]);
  }
  if (step.previous == nullptr) return;
  for (int j = 0; j < step.vectors; ++j) next[j] -= step.previous[start + j];
}

class CpuMapKernels final : public MapKernels {
 public:
  void nearest_neighbours(std::span<const NearestSearch> batch) override {
    cpu::nearest_neighbours(batch);
  }

  void pull_back(std::span<const PullBack> batch) override {
#pragma omp parallel for schedule(dynamic)
    for (const PullBack& map : batch) serial_pull_back(map);
  }

  void block_product(const BlockProduct& product) override {
#pragma omp parallel for schedule(dynamic)
    for (int row = 0; row < product.block_rows; ++row) multiply_block_row(product, row);
  }

  void inner_product(const InnerProduct& product) override {
    const int n = product.vectors;
    const std::size_t area = static_cast<std::size_t>(n) * n;
    std::vector<float> parts(product.panels * area);
#pragma omp parallel for
    for (int panel = 0; panel < product.panels; ++panel) {
      const std::size_t start = static_cast<std::size_t>(panel) * product.panel_rows * n;
      serial_gemm({.rows = n,
                   .columns = n,
                   .depth = product.panel_rows,
                   .a = {product.a + start, n, true},
                   .b = {product.b + start, n},
                   .c = &parts[panel * area],
                   .c_stride = n});
    }
    std::fill_n(product.out, area, 0.0);
    for (int panel = 0; panel < product.panels; ++panel) {
      for (std::size_t i = 0; i < area; ++i) product.out[i] += parts[panel * area + i];
    }
  }

  void shifted_step(const ShiftedStep& step) override {
#pragma omp parallel for
    for (int row = 0; row < step.rows; ++row) step_row(step, row);
  }
};

}  // namespace

MapKernels& map_kernels() {
  static CpuMapKernels kernels;
  return kernels;
}

}  // namespace morphvq::kernels::cpu
