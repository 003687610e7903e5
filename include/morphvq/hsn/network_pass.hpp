#pragma once
#include "morphvq/hsn/device_shape.hpp"
#include "morphvq/hsn/weights.hpp"

namespace morphvq {

/// What the network makes of a shape, or the gradients for it.
struct NetworkOutputs {
  DeviceMatrix descriptors;  ///< (points, descriptor channels), unit rows.
  DeviceMatrix spectral;     ///< (map size, descriptor channels)
  DeviceMatrix matching;     ///< (points, matching channels), unit rows.
};

/// The U-ResNet on one shape. Going down, a level pools, changes its width and runs its blocks.
/// Going up, it runs its blocks, changes back, unpools and adds the finer level's features.
/// A block is y = σ(x + conv(σ(conv(x)))). The activations stay in the workspace for backward().
class NetworkPass {
 public:
  NetworkPass(Workspace& work, const Weights& weights, DeviceShape shape);

  [[nodiscard]] const DeviceShape& shape() const { return shape_; }
  [[nodiscard]] const NetworkOutputs& outputs() const { return outputs_; }
  [[nodiscard]] NetworkOutputs zero_gradients() const;

  /// Adds to `gradients`, and overwrites d_outputs. Call it once.
  void backward(const NetworkOutputs& d_outputs, const WeightGradients& gradients);

 private:
  /// A harmonic layer's input, and its sum before the nonlinearity.
  struct LayerTape {
    const float* input = nullptr;
    const float* sum = nullptr;
  };
  /// The inputs of a stage's dense layers.
  struct StageTape {
    DeviceMatrix pooled;
    DeviceMatrix finished;
  };

  [[nodiscard]] DeviceMatrix lift();
  [[nodiscard]] DeviceMatrix harmonic(int index, int level, const DeviceMatrix& x,
                                      const float* residual);
  [[nodiscard]] DeviceMatrix blocks(const Indices& firsts, int level, DeviceMatrix x);
  [[nodiscard]] DeviceMatrix transport(kernels::Transport lists, bool averaged,
                                       const DeviceMatrix& x, const float* residual = nullptr);
  [[nodiscard]] DeviceMatrix descend(int level, const DeviceMatrix& x);
  void finish(const DeviceMatrix& features);

  [[nodiscard]] DeviceMatrix finish_backward(const NetworkOutputs& d_outputs);
  [[nodiscard]] DeviceMatrix descend_backward(int level, DeviceMatrix gradient);
  void blocks_backward(const Indices& firsts, int level, const DeviceMatrix& gradient);
  void harmonic_backward(int index, int level, float* d_y, const float* residual, float* d_x);
  [[nodiscard]] DeviceMatrix dense_backward(const DenseLayer& layer, const DeviceMatrix& x,
                                            const DeviceMatrix& d_y);
  [[nodiscard]] DeviceMatrix weight_gradient(const DenseLayer& layer) const;

  Workspace& work_;
  const Weights& weights_;
  const Architecture& net_;
  DeviceShape shape_;
  std::vector<LayerTape> layer_tapes_;
  std::vector<StageTape> stage_tapes_;
  float* descriptor_inverse_lengths_ = nullptr;
  float* matching_inverse_lengths_ = nullptr;
  NetworkOutputs outputs_;
  WeightGradients gradients_;
};

}  // namespace morphvq
