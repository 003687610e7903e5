#include "kernels/cpu/cpu_device.hpp"
#include "support/devices.hpp"
#include "support/instruction_sets.hpp"

namespace morphvq {

void for_each_device(const std::function<void(kernels::Device&)>& check) {
  for_each_instruction_set([&] { check(kernels::cpu_device()); });
}

}  // namespace morphvq
