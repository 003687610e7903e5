#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <omp.h>

#include <algorithm>
#include <barrier>
#include <span>
#include <utility>
#include <vector>

#include "emulation/gpu.hpp"
#include "kernels/buffer.hpp"
#include "kernels/cpu/cpu_device.hpp"
#include "kernels/cuda/cuda_device.hpp"
#include "kernels/queued_work.hpp"
#include "morphvq/device/choice.hpp"
#include "morphvq/device/self_check.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

using emulation::machine;
using kernels::Buffer;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(CudaDevice, BuffersPassBetweenParallelLoopsAndTheirThreads) {
  constexpr int threads = 3;
  const int threads_before = thread_count();
  omp_set_num_threads(threads);
  kernels::Device& device = kernels::cuda_device(0);
  const auto common = Buffer<int>::from(device, std::vector{7});
  std::vector<Buffer<int>> own(threads);
  std::barrier all_have_an_item(threads);
  parallel_for(threads, [&](int /*item*/) {
    all_have_an_item.arrive_and_wait();
    std::vector<int> value(1);
    common.download(value);
    value[0] += omp_get_thread_num();
    own[omp_get_thread_num()] = Buffer<int>::from(device, value);
  });
  std::vector<int> found(threads);
  parallel_for(threads, [&](int /*item*/) {
    all_have_an_item.arrive_and_wait();
    const int other = (omp_get_thread_num() + 1) % threads;
    std::span value(&found[other], 1);
    std::exchange(own[other], {}).download(value);
  });
  EXPECT_THAT(found, testing::ElementsAre(7, 8, 9));
  omp_set_num_threads(threads_before);
}

TEST(CudaDevice, AnUploadsSourceMayChangeAtOnce) {
  for (const std::size_t size : {1, 400'000, 1'100'000}) {
    std::vector<Buffer<int>> buffers;
    std::vector<int> host;
    for (int value = 0; value < 4; ++value) {
      host.assign(size, value);
      buffers.push_back(Buffer<int>::from(kernels::cuda_device(0), host));
    }
    for (int value = 0; value < 4; ++value) {
      buffers[value].download(host);
      EXPECT_EQ(std::ranges::count(host, value), size);
    }
  }
}

TEST(CudaDevice, SaysWhenMemoryRunsOut) {
  EXPECT_THAT([] { return Buffer<char>(kernels::cuda_device(0), std::size_t{1} << 40); },
              ThrowsMessage<std::runtime_error>(
                  AllOf(HasSubstr("out of memory"), HasSubstr("--device cpu"))));
}

/// Each test has a node with two GPUs, and may change it.
class DistributedChoice : public testing::Test {
 protected:
  void TearDown() override { machine = {}; }

  void expect_refusal(const std::string& wanted, const std::string& reason) const {
    EXPECT_THAT(
        [&] { return choose_device(comm, wanted); },
        ThrowsMessage<SharedInputError>(AllOf(HasSubstr(reason), HasSubstr("--device cpu"))));
  }
  /// Expects that "auto" takes the CPU.
  [[nodiscard]] std::string remark_on_cpu() const {
    const DeviceChoice choice = choose_device(comm, "auto");
    EXPECT_EQ(&choice.device, &kernels::cpu_device());
    return choice.remark;
  }
  [[nodiscard]] bool is_last_rank() const { return comm.rank() == comm.size() - 1; }

  Communicator comm = Communicator::world();
};

TEST_F(DistributedChoice, RanksTakeTheGpusInTurn) {
  const std::string name = "GPU " + std::to_string(comm.rank() % 2) + " (emulated)";
  EXPECT_EQ(choose_device(comm, "auto").device.name(), name);
  EXPECT_EQ(choose_device(comm, "cuda").device.name(), name);
  EXPECT_EQ(&choose_device(comm, "cpu").device, &kernels::cpu_device());
}

TEST_F(DistributedChoice, WithoutAGpuAutoIsSilentAndCudaIsRefused) {
  machine.gpus = 0;
  EXPECT_EQ(remark_on_cpu(), "");
  expect_refusal("cuda", "no device");
  machine.driver_version = 0;
  EXPECT_EQ(remark_on_cpu(), "");
  expect_refusal("cuda", "no NVIDIA driver");
}

TEST_F(DistributedChoice, AnOldDriverOnOneRankIsReportedToAll) {
  if (is_last_rank()) machine.driver_version = 11000;
  EXPECT_THAT(remark_on_cpu(), HasSubstr("driver version is insufficient"));
  expect_refusal("cuda", "driver version is insufficient");
}

TEST_F(DistributedChoice, AGpuThatCrashesIsLeftBehind) {
  machine.has_crashed = is_last_rank();
  EXPECT_THAT(remark_on_cpu(), AllOf(HasSubstr("checking gemm"), HasSubstr("illegal memory")));
  EXPECT_NO_THROW(kernels::finish_queued_work());
}

TEST_F(DistributedChoice, AWrongKernelOnOneRankStopsAll) {
  for (const char* wanted : {"auto", "cuda"}) {
    if (is_last_rank()) machine.launches_to_lose = 1;
    expect_refusal(wanted, "check of: nearest_neighbours.");
  }
}

TEST(SelfCheck, NoticesEveryKernelThatDoesNothing) {
  EXPECT_THAT(kernels_unlike_the_cpu(kernels::cuda_device(0)), testing::IsEmpty());
  machine.launches_to_lose = 1'000'000;
  const std::vector<std::string> names = kernels_unlike_the_cpu(kernels::cuda_device(0));
  machine = {};
  EXPECT_THAT(names, testing::IsSupersetOf({"pull_back", "convolve", "teacher_loss", "adam"}));
  EXPECT_THAT(names, testing::Not(testing::Contains("gemm")));
}

}  // namespace
}  // namespace morphvq
