#include <fmt/format.h>

#include <stdexcept>

#include "build_facts.hpp"
#include "commands.hpp"
#include "kernels/cpu/gemm.hpp"
#include "kernels/cuda/cuda_device.hpp"
#include "morphvq/parallel/mpi_library.hpp"

namespace morphvq {
namespace {

std::string gpu_description() {
  try {
    const kernels::GpuCensus census = kernels::find_gpus();
    if (census.count == 0) return fmt::format("none ({})", census.why_none);
    return fmt::format("{}, the first of {}", kernels::cuda_device(0).name(), census.count);
  } catch (const std::runtime_error& error) {
    return fmt::format("cannot be started ({})", error.what());
  }
}

}  // namespace

std::string version_text() {
  return fmt::format(
      "morphvq {}\ncommit: {}\ncompiler: {}\nMPI: {}\nvector instructions: {}\nGPU: {}",
      MORPHVQ_VERSION, built_commit, built_with, mpi_library(), kernels::cpu::instruction_set(),
      gpu_description());
}

}  // namespace morphvq
