#pragma once

namespace morphvq::kernels {

/// The kernels of the harmonic surface network, its losses and its optimiser.
class NetworkKernels {
 public:
  virtual ~NetworkKernels() = default;
};

}  // namespace morphvq::kernels
