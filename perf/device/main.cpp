// Runs one case of the benchmarks on a device, and writes what it was given, what it found and how
// long it took. It prints no time: perf/baselines.py and perf/peers do, once they have confirmed
// the results.
//
//   build/perf/device_benchmark CASE cpu|cuda FOLDER [--small | MESH...]
//   python3 -m perf.baselines CASE cpu|cuda FOLDER
#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#ifdef MORPHVQ_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include "cases.hpp"
#include "kernels/cpu/cpu_device.hpp"
#include "kernels/cuda/cuda_device.hpp"
#include "morphvq/parallel/peak_memory.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

double peak_resident_bytes() { return peak_mib() * 1024 * 1024; }

/// All Buffers come from the default pool. Like PyTorch's count, this leaves out the context.
double peak_gpu_bytes() {
#ifdef MORPHVQ_HAS_CUDA
  cudaMemPool_t pool = nullptr;
  std::uint64_t bytes = 0;
  if (cudaDeviceGetDefaultMemPool(&pool, 0) == cudaSuccess &&
      cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &bytes) == cudaSuccess) {
    return static_cast<double>(bytes);
  }
#endif
  throw std::runtime_error("the GPU's memory pool cannot be read");
}

kernels::Device& first_gpu() {
  const kernels::GpuCensus gpus = kernels::find_gpus();
  if (gpus.count == 0) throw std::runtime_error("there is no GPU: " + gpus.why_none);
  return kernels::cuda_device(0);
}

void run_case(const std::vector<std::string>& arguments) {
  const std::map<std::string, void (*)(const Bench&)> cases{
      {"step_default", [](const Bench& bench) { training_case(bench, {}); }},
      {"step_paper", [](const Bench& bench) { training_case(bench, paper_network_settings()); }},
      {"pass_paper", pass_case},
      {"products", products_case},
      {"eigenpairs", eigenpairs_case},
      {"auto3dgm", auto3dgm_case},
      {"solves", solves_case},
      {"nearest_1000", [](const Bench& bench) { nearest_case(bench, 1000, 64); }},
      {"nearest_12000", [](const Bench& bench) { nearest_case(bench, 12000, 2); }}};
  const bool small = arguments.size() == 4 && arguments.back() == "--small";
  if (arguments.size() < 3 || !cases.contains(arguments[0]) ||
      (arguments[1] != "cpu" && arguments[1] != "cuda")) {
    std::string usage = "give CASE cpu|cuda FOLDER [--small | MESH...], where CASE is one of";
    for (const auto& [name, run] : cases) usage += " " + name;
    throw std::invalid_argument(usage);
  }
  const std::filesystem::path folder = arguments[2];
  if (std::filesystem::exists(folder) && !std::filesystem::is_empty(folder)) {
    throw std::invalid_argument(folder.string() + " is not empty. Give a new folder.");
  }
  const bool on_gpu = arguments[1] == "cuda";
  cases.at(arguments[0])({on_gpu ? first_gpu() : kernels::cpu_device(),
                          folder,
                          small,
                          on_gpu ? peak_gpu_bytes : peak_resident_bytes,
                          {arguments.begin() + (small ? 4 : 3), arguments.end()}});
}

}  // namespace
}  // namespace morphvq

int main(int argc, char** argv) {
  const morphvq::MpiSession session;
  morphvq::configure_threads(morphvq::Communicator::world(), 0);
  try {
    morphvq::run_case({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return EXIT_FAILURE;
  }
}
