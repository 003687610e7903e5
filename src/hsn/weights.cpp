#include "morphvq/hsn/weights.hpp"

#include <fmt/format.h>

#include "morphvq/base/error.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {

Weights::Weights(kernels::Device& device, const NetworkSettings& settings, const Vector& parameters)
    : device_(&device),
      architecture_(settings),
      parameters_(kernels::Buffer<float>::from(device, parameters)),
      forward_filters_(device, architecture_.filter_floats),
      adjoint_filters_(device, architecture_.filter_floats) {
  if (parameters_.size() != architecture_.parameter_count) {
    throw InputError(fmt::format(
        "the network has {} parameters, but its settings describe one with {}. Use the settings "
        "that it was trained with.",
        parameters_.size(), architecture_.parameter_count));
  }
  expand();
}

Factor Weights::dense(const DenseLayer& layer) const {
  return {{parameters_.data() + layer.weights, layer.outputs}, layer.inputs, layer.outputs};
}

kernels::Convolution Weights::convolution(const HarmonicLayer& layer,
                                          const kernels::Neighbourhoods& discs) const {
  return {discs, layer.channels, forward_filters_.data() + layer.filter,
          adjoint_filters_.data() + layer.filter};
}

kernels::Nonlinearity Weights::nonlinearity(const HarmonicLayer& layer, int points) const {
  return {points, layer.channels, parameters_.data() + layer.bias};
}

kernels::Head Weights::head(int points) const {
  const DenseLayer& layer = architecture_.head;
  return {points, layer.inputs, layer.outputs, parameters_.data() + layer.weights,
          parameters_.data() + architecture_.head_bias};
}

kernels::Filter Weights::filter(const HarmonicLayer& layer) const {
  return {layer.channels, parameters_.data() + layer.radial, parameters_.data() + layer.phase};
}

void Weights::expand() {
  parallel_for(architecture_.convolutions.size(), [this](int index) {
    const HarmonicLayer& layer = architecture_.convolutions[index];
    device_->network().expand_filter(filter(layer), forward_filters_.data() + layer.filter,
                                     adjoint_filters_.data() + layer.filter);
  });
}

void Weights::fold(const WeightGradients& gradients) const {
  for (const HarmonicLayer& layer : architecture_.convolutions) {
    device_->network().expand_filter_backward(filter(layer), gradients.filters + layer.filter,
                                              gradients.parameters + layer.radial,
                                              gradients.parameters + layer.phase);
  }
}

void Weights::update(kernels::AdamStep step) {
  step.size = parameters_.size();
  step.parameters = parameters_.data();
  device_->network().adam(step);
  expand();
}

}  // namespace morphvq
