#include "kernels/network_kernels.hpp"

#include "kernels/cpu/cpu_kernels.hpp"

namespace morphvq::kernels::cpu {

NetworkKernels& network_kernels() {
  static NetworkKernels kernels;
  return kernels;
}

}  // namespace morphvq::kernels::cpu
