#pragma once
#include <string>

#include "kernels/device.hpp"

namespace morphvq::kernels {

/// The GPUs that this process can see.
struct GpuCensus {
  int count = 0;
  std::string why_none;    ///< For people, when the count is 0.
  bool is_faulty = false;  ///< There is a driver, but it does not work with this program.
};
[[nodiscard]] GpuCensus find_gpus();

/// GPU number `ordinal` of find_gpus(). A process keeps to the first that it opens.
/// Each host thread has its own queue: see kernels/queued_work.hpp.
/// `sharers` is how many ranks use this GPU, and so divide its free memory.
[[nodiscard]] Device& cuda_device(int ordinal, int sharers = 1);

}  // namespace morphvq::kernels
