#include "kernels/cuda/cuda_device.hpp"
#include "kernels/queued_work.hpp"
#include "support/devices.hpp"

namespace morphvq {

void for_each_device(const std::function<void(kernels::Device&)>& check) {
  check(kernels::cuda_device(0));
  kernels::finish_queued_work();
}

}  // namespace morphvq
