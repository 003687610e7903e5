// Plants the faults that a GPU would punish, to prove that the emulation does too.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <thread>
#include <vector>

#include "kernels/buffer.hpp"
#include "kernels/cuda/runtime.cuh"
#include "kernels/queued_work.hpp"

namespace morphvq::kernels::cuda {
namespace {

constexpr int test_threads = 96;

std::vector<float> downloaded(const Buffer<float>& buffer) {
  std::vector<float> host(buffer.size());
  buffer.download(host);
  return host;
}

/// What one block writes, one float a thread.
std::vector<float> block_output(void (*kernel)(float*), std::size_t shared_bytes = 0) {
  Buffer<float> out(device(), test_threads);
  launch(kernel, 1, test_threads, shared_bytes, out.data());
  return downloaded(out);
}

bool has_nan(const std::vector<float>& values) {
  return std::ranges::any_of(values, [](float x) { return std::isnan(x); });
}

template <bool with_barrier, int step>
__global__ void read_neighbour(float* out) {
  __shared__ float values[test_threads];
  values[threadIdx.x] = static_cast<float>(threadIdx.x);
  if (with_barrier) __syncthreads();
  out[threadIdx.x] = values[(threadIdx.x + test_threads + step) % test_threads];
}

TEST(Emulation, ShowsAMissingBarrierInEitherDirection) {
  std::vector<float> expected(test_threads);
  std::iota(expected.begin(), expected.end(), 1.0F);
  expected.back() = 0;
  EXPECT_EQ(block_output(read_neighbour<true, 1>), expected);
  for (int repeat = 0; repeat < 2; ++repeat) {
    EXPECT_TRUE(has_nan(block_output(read_neighbour<false, 1>)));
    EXPECT_TRUE(has_nan(block_output(read_neighbour<false, -1>)));
  }
}

__global__ void shuffle_each_way(float* out) {
  const auto own = static_cast<float>(threadIdx.x);
  float sum = own;
  for (int flips = 16; flips > 0; flips /= 2) sum += __shfl_xor_sync(~0U, sum, flips);
  const float all[]{sum, __shfl_sync(~0U, own, 3, 8), __shfl_down_sync(~0U, own, 2, 16),
                    __shfl_up_sync(~0U, own, 5)};
  out[threadIdx.x] = all[threadIdx.x % 4];
}

TEST(Emulation, ShufflesAsCudaDefines) {
  const std::vector<float> out = block_output(shuffle_each_way);
  EXPECT_EQ(out[32], (32 + 63) * 16);
  EXPECT_EQ(out[41], 43);
  EXPECT_EQ(out[42], 44);
  EXPECT_EQ(out[46], 46);
  EXPECT_EQ(out[39], 34);
  EXPECT_EQ(out[35], 35);
}

__global__ void shuffle_from_returned_lane(float* out) {
  out[threadIdx.x] = 0;
  if (threadIdx.x != 0) out[threadIdx.x] = __shfl_sync(~0U, 1.0F, 0);
}
__global__ void read_fresh_shared(float* out) { out[threadIdx.x] = *dynamic_shared<float>(); }
__global__ void read_past_the_end(float* out) { out[threadIdx.x] = out[test_threads]; }

TEST(Emulation, UndefinedValuesAreNan) {
  EXPECT_TRUE(has_nan(downloaded(Buffer<float>(device(), 5))));
  EXPECT_TRUE(has_nan(block_output(shuffle_from_returned_lane)));
  EXPECT_TRUE(has_nan(block_output(read_fresh_shared, 4)));
  EXPECT_TRUE(has_nan(block_output(read_past_the_end)));
}

__global__ void do_nothing() {}

TEST(Emulation, KeepsToTheLaunchLimits) {
  EXPECT_NO_THROW(launch(do_nothing, 1, 1024, 163 << 10));
  EXPECT_THROW(launch(do_nothing, 1, 1, (163 << 10) + 1), std::runtime_error);
  EXPECT_THROW(launch(do_nothing, 1, dim3(32, 33), 0), std::runtime_error);
  EXPECT_THROW(launch(do_nothing, dim3(1, 65536), 1, 0), std::runtime_error);
}

__global__ void write_past_the_end(float* out) { out[threadIdx.x + 1] = 0; }
__global__ void write_past_shared(float* /*out*/) { dynamic_shared<float>()[threadIdx.x] = 0; }
__global__ void load_misaligned(float* out) { *out = reinterpret_cast<float4*>(out + 1)->x; }
__global__ void split_barrier(float* out) {
  if (threadIdx.x == 0) {
    __syncthreads();
    *out = 0;
  }
  __syncthreads();
}
__global__ void split_shuffle(float* out) {
  if (threadIdx.x == 0) *out = __shfl_sync(~0U, 1.0F, 1);
  __syncthreads();
}

TEST(EmulationDeathTest, StopsKernelsThatBreakTheRules) {
  EXPECT_DEATH((block_output(write_past_the_end), finish_queued_work()), "outside an allocation");
  EXPECT_DEATH(block_output(write_past_shared, 64), "beyond dynamic shared memory");
  EXPECT_DEATH(block_output(load_misaligned), "misaligned");
  EXPECT_DEATH(block_output(split_barrier), "different barriers");
  EXPECT_DEATH(block_output(split_shuffle), "deadlock");
}

TEST(EmulationDeathTest, KeepsHostAndDeviceMemoryApart) {
  std::vector<float> host(test_threads + 1);
  const auto buffer = Buffer<float>::from(device(), host);
  finish_queued_work();
  EXPECT_DEATH(static_cast<void>(*static_cast<const volatile float*>(buffer.data())), "");
  EXPECT_DEATH(launch(write_past_the_end, 1, test_threads, 0, host.data()), "host memory");
}

TEST(EmulationDeathTest, StopsAThreadThatTakesABufferTooSoon) {
  const auto buffer = Buffer<float>::from(device(), std::vector<float>(3));
  EXPECT_DEATH(std::thread([&] { downloaded(buffer); }).join(), "another stream");
}

}  // namespace
}  // namespace morphvq::kernels::cuda
