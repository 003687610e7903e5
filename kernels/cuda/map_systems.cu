// The functional-map solve. A block has one row of the map, and that row's system in shared memory
// as a lower triangle packed by rows. Factors are stored so too, with reciprocals on the diagonal.
#include "kernels/cuda/cuda_network.cuh"

namespace morphvq::kernels::cuda {
namespace {

/// A factoring block is a square of threads.
constexpr int factor_side = 16;

__host__ __device__ constexpr int triangle_row(int i) { return i * (i + 1) / 2; }

__device__ void load_map_system(const MapSystems& systems, float* S) {
  const Spectra& spectra = systems.spectra;
  const float scale = gap_scale(spectra);
  for (int i = static_cast<int>(threadIdx.y); i < spectra.size; i += factor_side) {
    const float gap = (spectra.values_1[i] - spectra.values_2[blockIdx.x]) * scale;
    const float penalty = gap * gap * systems.regularisation + systems.ridge;
    for (int k = static_cast<int>(threadIdx.x); k <= i; k += factor_side) {
      S[triangle_row(i) + k] = systems.gram[i * spectra.size + k] + (k == i ? penalty : 0);
    }
  }
}

/// Columns are scaled only at the end. Step j then reads column j alone and writes only to its
/// right, so one barrier a step is enough.
__global__ void factor_map_systems_kernel(MapSystems systems, float* __restrict__ factors) {
  auto* S = dynamic_shared<float>();
  const int size = systems.spectra.size;
  const int across = static_cast<int>(threadIdx.x);
  const int down = static_cast<int>(threadIdx.y);
  load_map_system(systems, S);
  __syncthreads();
  for (int j = 0; j + 1 < size; ++j) {
    const float inverse_pivot = 1 / S[triangle_row(j) + j];
    for (int i = j + 1 + down; i < size; i += factor_side) {
      float* row = S + triangle_row(i);
      const float multiple = row[j] * inverse_pivot;
      for (int k = j + 1 + across; k <= i; k += factor_side) {
        row[k] -= multiple * S[triangle_row(k) + j];
      }
    }
    __syncthreads();
  }
  float* L = factors + std::size_t{blockIdx.x} * triangle_row(size);
  for (int i = down; i < size; i += factor_side) {
    for (int k = across; k <= i; k += factor_side) {
      const int at = triangle_row(i) + k;
      L[at] = (k == i ? 1 : S[at]) * rsqrtf(S[triangle_row(k) + k]);
    }
  }
}

/// A thread for each unknown, which it publishes when the substitution reaches it.
__global__ void solve_map_systems_kernel(int size, const float* __restrict__ factors,
                                         float* __restrict__ rows) {
  const int entries = triangle_row(size);
  auto* L = dynamic_shared<float>();
  float* solved = L + entries;
  const int i = static_cast<int>(threadIdx.x);
  factors += std::size_t{blockIdx.x} * entries;
  rows += std::size_t{blockIdx.x} * size;
#pragma unroll 8
  for (int at = i; at < entries; at += static_cast<int>(blockDim.x)) L[at] = factors[at];
  float value = i < size ? rows[i] : 0;
  __syncthreads();
  const float inverse_diagonal = i < size ? L[triangle_row(i) + i] : 0;
  for (int j = 0; j < size; ++j) {
    if (i == j) solved[j] = value *= inverse_diagonal;
    __syncthreads();
    if (i > j && i < size) value -= L[triangle_row(i) + j] * solved[j];
  }
  for (int j = size - 1; j >= 0; --j) {
    if (i == j) solved[j] = value *= inverse_diagonal;
    __syncthreads();
    if (i < j) value -= L[triangle_row(j) + i] * solved[j];
  }
  if (i < size) rows[i] = value;
}

}  // namespace

void CudaNetwork::factor_map_systems(const MapSystems& systems, float* factors) {
  const int size = systems.spectra.size;
  launch(factor_map_systems_kernel, dim3(size), dim3(factor_side, factor_side),
         triangle_row(size) * sizeof(float), systems, factors);
}

void CudaNetwork::solve_map_systems(int size, const float* factors, float* rows) {
  launch(solve_map_systems_kernel, dim3(size), dim3(warp_lanes * groups_of(warp_lanes, size)),
         (triangle_row(size) + size) * sizeof(float), size, factors, rows);
}

}  // namespace morphvq::kernels::cuda
