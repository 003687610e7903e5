#pragma once
#include <string>

#include "kernels/device.hpp"
#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

struct DeviceChoice {
  kernels::Device& device;
  /// For people: why "auto" passed over a GPU. Empty if there is none to pass over.
  std::string remark;
};

/// `wanted` is "cpu", "cuda", or "auto", which takes GPUs if every rank can start one. A node's
/// ranks take its GPUs in turn. Throws SharedInputError if "cuda" cannot be had, or if a GPU's
/// kernels differ from the CPU's. Collective.
[[nodiscard]] DeviceChoice choose_device(const Communicator& comm, const std::string& wanted);

}  // namespace morphvq
