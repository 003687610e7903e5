#include "morphvq/hsn/network_pass.hpp"

#include <algorithm>
#include <utility>

namespace morphvq {

using kernels::feature_planes;

NetworkPass::NetworkPass(Workspace& work, const Weights& weights, DeviceShape shape)
    : work_(work),
      weights_(weights),
      net_(weights.architecture()),
      shape_(std::move(shape)),
      layer_tapes_(net_.convolutions.size()),
      stage_tapes_(net_.stages.size()) {
  finish(descend(0, lift()));
}

DeviceMatrix NetworkPass::lift() {
  const Factor inputs = shape_.inputs;
  const Factor W = weights_.dense(net_.stages.front().widen);
  const DeviceMatrix x = work_.zeros(inputs.rows * feature_planes, W.columns / 2);
  work_.device().gemm({inputs.rows, W.columns, inputs.columns, inputs.operand, W.operand, x.data,
                       feature_planes * x.columns});
  return x;
}

DeviceMatrix NetworkPass::harmonic(int index, int level, const DeviceMatrix& x,
                                   const float* residual) {
  const HarmonicLayer& layer = net_.convolutions[index];
  const kernels::Neighbourhoods& discs = shape_.levels[level].discs;
  float* sum = work_.floats(x.size());
  const DeviceMatrix y = work_.matrix(x.rows, x.columns);
  work_.kernels().convolve(weights_.convolution(layer, discs), x.data, residual, sum);
  work_.kernels().rectify(weights_.nonlinearity(layer, discs.points), sum, y.data);
  layer_tapes_[index] = {x.data, sum};
  return y;
}

DeviceMatrix NetworkPass::blocks(const Indices& firsts, int level, DeviceMatrix x) {
  for (const int first : firsts) {
    x = harmonic(first + 1, level, harmonic(first, level, x, nullptr), x.data);
  }
  return x;
}

DeviceMatrix NetworkPass::transport(kernels::Transport lists, bool averaged, const DeviceMatrix& x,
                                    const float* residual) {
  lists.channels = x.columns;
  lists.averaged = averaged;
  const DeviceMatrix y = work_.matrix(lists.points * feature_planes, x.columns);
  work_.kernels().transport(lists, x.data, residual, y.data);
  return y;
}

/// The part of the U from this level down, and back.
DeviceMatrix NetworkPass::descend(int level, const DeviceMatrix& x) {
  const Stage& stage = net_.stages[level];
  DeviceMatrix y = blocks(stage.down_blocks, level, x);
  if (level + 1 < std::ssize(net_.stages)) {
    const Stage& below = net_.stages[level + 1];
    const DeviceLevel& graph = shape_.levels[level];
    const DeviceMatrix pooled = transport(graph.children, true, y);
    stage_tapes_[level + 1].pooled = pooled;
    const DeviceMatrix coarse =
        descend(level + 1, work_.product(pooled, weights_.dense(below.widen)));
    y = transport(graph.parents, false, work_.product(coarse, weights_.dense(below.narrow)),
                  y.data);
  }
  return stage_tapes_[level].finished = blocks(stage.up_blocks, level, y);
}

void NetworkPass::finish(const DeviceMatrix& features) {
  const auto normalise = [this](const DeviceMatrix& x) {
    float* inverse_lengths = work_.floats(x.rows);
    work_.kernels().normalise_rows(x.rows, x.columns, x.data, inverse_lengths);
    return inverse_lengths;
  };
  const int points = shape_.inputs.rows;
  outputs_.descriptors = work_.matrix(points, net_.head.outputs);
  work_.kernels().head(weights_.head(points), features.data, outputs_.descriptors.data);
  descriptor_inverse_lengths_ = normalise(outputs_.descriptors);
  outputs_.spectral = work_.product(shape_.projector, outputs_.descriptors);
  outputs_.matching = work_.product(outputs_.descriptors, weights_.dense(net_.matching));
  matching_inverse_lengths_ = normalise(outputs_.matching);
}

NetworkOutputs NetworkPass::zero_gradients() const {
  const auto like = [this](const DeviceMatrix& x) { return work_.zeros(x.rows, x.columns); };
  return {like(outputs_.descriptors), like(outputs_.spectral), like(outputs_.matching)};
}

void NetworkPass::backward(const NetworkOutputs& d_outputs, const WeightGradients& gradients) {
  const Workspace::Scope scope(work_);
  gradients_ = gradients;
  const DeviceMatrix d_x = descend_backward(0, finish_backward(d_outputs));
  const DenseLayer& lifting = net_.stages.front().widen;
  const Factor d_stream_0{
      {d_x.data, feature_planes * d_x.columns}, shape_.inputs.rows, lifting.outputs};
  work_.add_product(shape_.inputs.transpose(), d_stream_0, weight_gradient(lifting));
}

DeviceMatrix NetworkPass::finish_backward(const NetworkOutputs& d_outputs) {
  const auto normalise_backward = [this](const DeviceMatrix& unit, const float* inverse_lengths,
                                         const DeviceMatrix& gradient) {
    work_.kernels().normalise_rows_backward(unit.rows, unit.columns, unit.data, inverse_lengths,
                                            gradient.data);
  };
  const DeviceMatrix& d_f = d_outputs.descriptors;
  normalise_backward(outputs_.matching, matching_inverse_lengths_, d_outputs.matching);
  work_.add_product(outputs_.descriptors.transpose(), d_outputs.matching,
                    weight_gradient(net_.matching));
  work_.add_product(d_outputs.matching, weights_.dense(net_.matching).transpose(), d_f);
  work_.add_product(shape_.projector.transpose(), d_outputs.spectral, d_f);
  normalise_backward(outputs_.descriptors, descriptor_inverse_lengths_, d_f);

  const DeviceMatrix& features = stage_tapes_.front().finished;
  const DeviceMatrix d_features = work_.matrix(features.rows, features.columns);
  work_.kernels().head_backward(weights_.head(d_f.rows), features.data, d_f.data, d_features.data,
                                weight_gradient(net_.head).data,
                                gradients_.parameters + net_.head_bias);
  return d_features;
}

DeviceMatrix NetworkPass::descend_backward(int level, DeviceMatrix gradient) {
  const Stage& stage = net_.stages[level];
  blocks_backward(stage.up_blocks, level, gradient);
  if (level + 1 < std::ssize(net_.stages)) {
    const Stage& below = net_.stages[level + 1];
    const StageTape& tape = stage_tapes_[level + 1];
    const DeviceLevel& graph = shape_.levels[level];
    const DeviceMatrix d_coarse =
        dense_backward(below.narrow, tape.finished, transport(graph.children, false, gradient));
    const DeviceMatrix d_pooled =
        dense_backward(below.widen, tape.pooled, descend_backward(level + 1, d_coarse));
    gradient = transport(graph.parents, true, d_pooled, gradient.data);
  }
  blocks_backward(stage.down_blocks, level, gradient);
  return gradient;
}

void NetworkPass::blocks_backward(const Indices& firsts, int level, const DeviceMatrix& gradient) {
  const Workspace::Scope scope(work_);
  float* d_middle = work_.floats(gradient.size());
  std::for_each(firsts.rbegin(), firsts.rend(), [&](int first) {
    // This leaves in `gradient` that of the second sum, which is what the residual carries.
    harmonic_backward(first + 1, level, gradient.data, nullptr, d_middle);
    harmonic_backward(first, level, d_middle, gradient.data, gradient.data);
  });
}

void NetworkPass::harmonic_backward(int index, int level, float* d_y, const float* residual,
                                    float* d_x) {
  const HarmonicLayer& layer = net_.convolutions[index];
  const LayerTape& tape = layer_tapes_[index];
  const kernels::Neighbourhoods& discs = shape_.levels[level].discs;
  work_.kernels().rectify_backward(weights_.nonlinearity(layer, discs.points), tape.sum, d_y,
                                   gradients_.parameters + layer.bias);
  work_.kernels().convolve_backward(weights_.convolution(layer, discs), tape.input, d_y, residual,
                                    d_x, gradients_.filters + layer.filter);
}

DeviceMatrix NetworkPass::dense_backward(const DenseLayer& layer, const DeviceMatrix& x,
                                         const DeviceMatrix& d_y) {
  work_.add_product(x.transpose(), d_y, weight_gradient(layer));
  return work_.product(d_y, weights_.dense(layer).transpose());
}

DeviceMatrix NetworkPass::weight_gradient(const DenseLayer& layer) const {
  return {gradients_.parameters + layer.weights, layer.inputs, layer.outputs};
}

}  // namespace morphvq
