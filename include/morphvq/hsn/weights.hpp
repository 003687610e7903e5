#pragma once
#include "morphvq/hsn/architecture.hpp"
#include "morphvq/hsn/workspace.hpp"

namespace morphvq {

/// Where backward passes add their gradients, in a device's memory.
struct WeightGradients {
  float* parameters = nullptr;
  float* filters = nullptr;  ///< Of the expanded filters, until Weights::fold() moves them.
};

/// The parameters on a device, and the filters expanded from them once for all shapes of a step.
class Weights {
 public:
  /// Throws InputError if the parameters were trained with another architecture.
  Weights(kernels::Device& device, const NetworkSettings& settings, const Vector& parameters);

  [[nodiscard]] const Architecture& architecture() const { return architecture_; }
  [[nodiscard]] const kernels::Buffer<float>& parameters() const { return parameters_; }

  [[nodiscard]] Factor dense(const DenseLayer& layer) const;
  [[nodiscard]] kernels::Convolution convolution(const HarmonicLayer& layer,
                                                 const kernels::Neighbourhoods& discs) const;
  [[nodiscard]] kernels::Nonlinearity nonlinearity(const HarmonicLayer& layer, int points) const;
  [[nodiscard]] kernels::Head head(int points) const;

  /// Adds what the filters' gradients mean for their parameters.
  void fold(const WeightGradients& gradients) const;
  /// Takes the step on these parameters, whatever its own size and parameters say.
  void update(kernels::AdamStep step);
  /// Works out the filters from the parameters, as the constructor and update() do.
  void expand();

 private:
  [[nodiscard]] kernels::Filter filter(const HarmonicLayer& layer) const;

  kernels::Device* device_;
  Architecture architecture_;
  kernels::Buffer<float> parameters_;
  kernels::Buffer<float> forward_filters_;
  kernels::Buffer<float> adjoint_filters_;
};

}  // namespace morphvq
