// Stands in for the back end in a build without nvcc.
#include <stdexcept>

#include "kernels/cuda/cuda_device.hpp"

namespace morphvq::kernels {

GpuCensus find_gpus() { return {.why_none = "this program was built without CUDA"}; }

Device& cuda_device(int /*ordinal*/, int /*sharers*/) {
  throw std::logic_error(find_gpus().why_none);
}

}  // namespace morphvq::kernels
