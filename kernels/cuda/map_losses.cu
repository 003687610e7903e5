// The losses on functional maps. A block takes a run of entries, long enough that the usual map
// needs one block and so one launch.
#include "kernels/cuda/sums.cuh"

namespace morphvq::kernels::cuda {
namespace {

constexpr int loss_block_entries = 32 * block_threads;

/// The block's run of entries, as (entry, row, column) of a stack of square matrices.
template <class Term>
__device__ __forceinline__ void put_entry_losses(int entries, int size, const Parts& loss,
                                                 const Term& term) {
  const int first = static_cast<int>(blockIdx.x) * loss_block_entries;
  const int end = min(first + loss_block_entries, entries);
  float sum = 0;
#pragma unroll 4
  for (int at = first + static_cast<int>(threadIdx.x); at < end; at += block_threads) {
    sum += term(at, at / size % size, at % size);
  }
  loss.put_block_sum(sum);
}

__global__ void squared_error_kernel(int entries, int size, float weight, Parts loss,
                                     float diagonal, float* E) {
  put_entry_losses(entries, size, loss, [&](int at, int row, int column) {
    const float error = E[at] - (row == column ? diagonal : 0);
    E[at] = 2 * weight * error;
    return weight * error * error;
  });
}

__global__ void laplacian_loss_kernel(int entries, int size, float weight, Parts loss,
                                      Spectra spectra, const float* __restrict__ fmap_12,
                                      float* __restrict__ d_fmap_12) {
  const float scale = gap_scale(spectra);
  put_entry_losses(entries, size, loss, [&](int at, int row, int column) {
    const float gap = (spectra.values_1[column] - spectra.values_2[row]) * scale;
    const float half_slope = weight * gap * gap * fmap_12[at];
    d_fmap_12[at] += 2 * half_slope;
    return half_slope * fmap_12[at];
  });
}

/// A mean over the entries of `count` matrices.
template <class Kernel, class... Arguments>
void launch_entry_loss(Kernel kernel, int count, int size, const LossTerm& term,
                       const Arguments&... arguments) {
  const int entries = count * size * size;
  const int blocks = groups_of(loss_block_entries, entries);
  sum_in_parts(blocks, 1, term.sum, [&](Parts parts) {
    launch(kernel, dim3(blocks), dim3(block_threads), 0, entries, size,
           term.weight / static_cast<float>(entries), parts, arguments...);
  });
}

}  // namespace

void CudaNetwork::squared_error(int count, int size, float diagonal, float* E,
                                const LossTerm& term) {
  launch_entry_loss(squared_error_kernel, count, size, term, diagonal, E);
}

void CudaNetwork::laplacian_loss(const Spectra& spectra, const float* fmap_12, float* d_fmap_12,
                                 const LossTerm& term) {
  launch_entry_loss(laplacian_loss_kernel, 1, spectra.size, term, spectra, fmap_12, d_fmap_12);
}

}  // namespace morphvq::kernels::cuda
