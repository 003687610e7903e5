#include "morphvq/hsn/architecture.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "kernels/network_kernels.hpp"
#include "morphvq/base/random.hpp"
#include "morphvq/hsn/training_shape.hpp"

namespace morphvq {
namespace {

std::size_t reserve(std::size_t& total, std::size_t count) {
  return std::exchange(total, total + count);
}

DenseLayer add_dense(Architecture& net, int inputs, int outputs) {
  return {reserve(net.parameter_count, static_cast<std::size_t>(inputs) * outputs), inputs,
          outputs};
}

Indices add_blocks(Architecture& net, int count, int channels) {
  Indices blocks;
  for (int layer = 0; layer < 2 * count; ++layer) {
    if (layer % 2 == 0) blocks.push_back(static_cast<int>(net.convolutions.size()));
    net.convolutions.push_back({channels,
                                reserve(net.parameter_count, kernels::radial_size(channels)),
                                reserve(net.parameter_count, kernels::phase_size(channels)),
                                reserve(net.parameter_count, 2L * channels),
                                reserve(net.filter_floats, kernels::filter_size(channels))});
  }
  return blocks;
}

/// At a bias of zero the nonlinearity is the identity, so biases start below it.
constexpr float first_layer_bias = -0.1F;
constexpr float first_head_bias = -0.5F;
/// Above one, since a ring averages only its part of a disc.
constexpr double filter_gain = 1.5;

class Initialiser {
 public:
  Initialiser(std::size_t count, std::uint64_t seed)
      : parameters_(static_cast<Index>(count)), random_(seed, "network parameters") {}

  /// Keeps the features' variance.
  void dense(const DenseLayer& layer) {
    for (float& weight : part(layer.weights, std::size_t{1} * layer.inputs * layer.outputs)) {
      weight = static_cast<float>(random_.normal() / std::sqrt(layer.inputs));
    }
  }

  void harmonic(const HarmonicLayer& layer, double gain) {
    for (float& radial : part(layer.radial, kernels::radial_size(layer.channels))) {
      radial = static_cast<float>(gain * random_.normal() / std::sqrt(layer.channels));
    }
    for (float& phase : part(layer.phase, kernels::phase_size(layer.channels))) {
      phase = static_cast<float>(random_.uniform(-std::numbers::pi, std::numbers::pi));
    }
    bias(layer.bias, layer.channels, first_layer_bias);
  }

  void bias(std::size_t first, int channels, float value) {
    part(first, 2L * channels).setConstant(value);
  }

  [[nodiscard]] const Vector& parameters() const { return parameters_; }

 private:
  Eigen::VectorBlock<Vector> part(std::size_t first, std::size_t count) {
    return parameters_.segment(static_cast<Index>(first), static_cast<Index>(count));
  }

  Vector parameters_;
  Random random_;
};

}  // namespace

Architecture::Architecture(const NetworkSettings& settings) {
  for (std::size_t level = 0; level < settings.widths.size(); ++level) {
    const int width = settings.widths[level];
    Stage stage;
    // The inputs are scalars, so they make the two parts of stream 0 and nothing of stream 1.
    stage.widen = level == 0 ? add_dense(*this, input_channels(settings), 2 * width)
                             : add_dense(*this, settings.widths[level - 1], width);
    stage.down_blocks = add_blocks(*this, settings.down_blocks[level], width);
    stage.up_blocks = add_blocks(*this, settings.up_blocks[level], width);
    if (level > 0) stage.narrow = add_dense(*this, width, settings.widths[level - 1]);
    stages.push_back(std::move(stage));
  }
  head = add_dense(*this, settings.widths.front(), settings.descriptor_channels);
  head_bias = reserve(parameter_count, 2L * settings.descriptor_channels);
  matching = add_dense(*this, settings.descriptor_channels, settings.matching_channels);
}

Vector initial_parameters(const Architecture& architecture, std::uint64_t seed) {
  Initialiser initialise(architecture.parameter_count, seed);
  for (const Stage& stage : architecture.stages) {
    initialise.dense(stage.widen);
    initialise.dense(stage.narrow);
  }
  for (std::size_t layer = 0; layer < architecture.convolutions.size(); ++layer) {
    // A block's second convolution starts weaker, so that a deep stack starts near the identity.
    initialise.harmonic(architecture.convolutions[layer],
                        layer % 2 == 0 ? filter_gain : filter_gain / 2);
  }
  initialise.dense(architecture.head);
  initialise.bias(architecture.head_bias, architecture.head.outputs, first_head_bias);
  initialise.dense(architecture.matching);
  return initialise.parameters();
}

}  // namespace morphvq
