#include "morphvq/device/choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "kernels/cpu/cpu_device.hpp"
#include "kernels/cuda/cuda_device.hpp"
#include "kernels/queued_work.hpp"
#include "morphvq/device/self_check.hpp"
#include "morphvq/parallel/shared_errors.hpp"

namespace morphvq {
namespace {

/// What came of one rank's attempt to start a GPU.
struct GpuStart {
  kernels::Device* device = nullptr;
  bool has_gpu = false;  ///< Working or not.
  std::string obstacle;
  std::vector<std::string> wrong_kernels;
};

GpuStart start_gpu(int rank_on_node, int ranks_on_node) {
  GpuStart start;
  try {
    const kernels::GpuCensus census = kernels::find_gpus();
    start.has_gpu = census.count > 0 || census.is_faulty;
    if (census.count == 0) {
      start.obstacle = census.why_none + "\n  --device cpu runs without a GPU.";
      return start;
    }
    const int ordinal = rank_on_node % census.count;
    const int sharers = (ranks_on_node - ordinal + census.count - 1) / census.count;
    start.device = &kernels::cuda_device(ordinal, sharers);
    start.wrong_kernels = kernels_unlike_the_cpu(*start.device);
  } catch (const std::runtime_error& error) {
    start.obstacle = error.what();
    // A failed GPU goes on failing, and a job on the CPU must not wait for it.
    kernels::wait_for_own_queue = nullptr;
  }
  return start;
}

void refuse_wrong_kernels(const GpuStart& start) {
  if (start.wrong_kernels.empty()) return;
  throw InputError(
      fmt::format("{} differs from the CPU in its start-up check of: {}.\n"
                  "  Its results would be wrong. Use --device cpu, and please report this.",
                  start.device->name(), fmt::join(start.wrong_kernels, ", ")));
}

}  // namespace

DeviceChoice choose_device(const Communicator& comm, const std::string& wanted) {
  if (wanted == "cpu") return {kernels::cpu_device(), ""};
  const int rank_on_node = comm.rank_on_node();
  const GpuStart start = start_gpu(rank_on_node, comm.ranks_on_node());
  share_input_errors(comm, [&] { refuse_wrong_kernels(start); });
  // Every rank makes the same choice: the slowest sets the pace in any case.
  const std::vector<std::string> obstacles = comm.gather_all(start.obstacle);
  const auto obstacle = std::ranges::find_if_not(obstacles, &std::string::empty);
  if (obstacle == obstacles.end()) return {*start.device, ""};
  if (wanted == "cuda") throw SharedInputError("--device cuda cannot be used: " + *obstacle);
  if (comm.max(start.has_gpu ? 1 : 0) == 0) return {kernels::cpu_device(), ""};
  return {kernels::cpu_device(), "Using the CPU, since a GPU could not be started: " + *obstacle};
}

}  // namespace morphvq
