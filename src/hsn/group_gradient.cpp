#include "morphvq/hsn/group_gradient.hpp"

#include <array>

#include "morphvq/hsn/losses.hpp"
#include "morphvq/hsn/map_layer.hpp"
#include "morphvq/hsn/network_pass.hpp"

namespace morphvq {
namespace {

/// A shape of the group, between its forward and backward passes.
class Member {
 public:
  Member(Workspace& work, const Weights& weights, const DeviceShape& shape, int first_descriptor,
         const NetworkSettings& settings)
      : work_(work), pass_(work, weights, shape), d_outputs_(pass_.zero_gradients()) {
    if (settings.descriptor_weight == 0) return;
    const int size = shape.basis.columns;
    layer_ = {.points = shape.basis.rows,
              .size = size,
              .projector = shape.projector.data,
              .basis = shape.basis.data,
              .channels = settings.descriptor_channels,
              .first = first_descriptor,
              .count = settings.commuted_descriptors};
    multipliers_ = {work.matrix(layer_.count * size, size), work.zeros(layer_.count * size, size)};
    work.kernels().multipliers(layer_, pass_.outputs().descriptors.data, multipliers_.value.data);
  }

  [[nodiscard]] const float* values() const { return pass_.shape().values; }
  [[nodiscard]] Variable spectral() const {
    return {pass_.outputs().spectral, d_outputs_.spectral};
  }
  [[nodiscard]] const Variable& multipliers() const { return multipliers_; }
  [[nodiscard]] kernels::TaughtCloud cloud() const {
    const DeviceMatrix& matching = pass_.outputs().matching;
    return {matching.rows, matching.data, pass_.shape().latent, d_outputs_.matching.data};
  }

  void backward(const WeightGradients& gradients) {
    if (layer_.count > 0) {
      work_.kernels().multipliers_backward(layer_, multipliers_.gradient.data,
                                           d_outputs_.descriptors.data);
    }
    pass_.backward(d_outputs_, gradients);
  }

 private:
  Workspace& work_;
  NetworkPass pass_;
  NetworkOutputs d_outputs_;
  kernels::Multipliers layer_;
  Variable multipliers_;
};

/// The functional map from one member to another.
struct MemberMap {
  MemberMap(Workspace& work, const Member& source, const Member& target,
            const NetworkSettings& settings)
      : from(source),
        to(target),
        spectra{settings.map_size, source.values(), target.values()},
        layer(work, source.spectral().value, target.spectral().value, spectra, settings),
        fmap{layer.fmap_12(), work.zeros(spectra.size, spectra.size)} {}

  void backward() const {
    layer.backward(fmap.gradient, from.spectral().gradient, to.spectral().gradient);
  }

  const Member& from;
  const Member& to;
  kernels::Spectra spectra;
  MapLayer layer;
  Variable fmap;
};

class PairLosses {
 public:
  PairLosses(Workspace& work, const NetworkSettings& settings, int maps, float* sums)
      : work_(work), settings_(settings) {
    const std::array<double, loss_count> weights{
        settings.bijectivity_weight, settings.orthogonality_weight, settings.laplacian_weight,
        settings.descriptor_weight, settings.teacher_weight};
    for (int loss = 0; loss < loss_count; ++loss) {
      terms_[loss] = {static_cast<float>(weights[loss] / maps), sums + loss};
    }
  }

  void add(const Member& a, const Member& b) const {
    if (used(Loss::teacher)) {
      teach(a, b);
      teach(b, a);
    }
    if (used(Loss::bijectivity) || used(Loss::orthogonality) || used(Loss::laplacian) ||
        used(Loss::descriptor)) {
      const Workspace::Scope scope(work_);
      const MemberMap there(work_, a, b, settings_);
      const MemberMap back(work_, b, a, settings_);
      judge(there, back);
      judge(back, there);
      there.backward();
      back.backward();
    }
  }

 private:
  [[nodiscard]] const kernels::LossTerm& term(Loss loss) const {
    return terms_[static_cast<int>(loss)];
  }
  [[nodiscard]] bool used(Loss loss) const { return term(loss).weight > 0; }

  void teach(const Member& queries, const Member& keys) const {
    work_.kernels().teacher_loss({queries.cloud(), keys.cloud(), settings_.matching_channels,
                                  static_cast<float>(settings_.teacher_temperature),
                                  static_cast<float>(settings_.teacher_sigma)},
                                 term(Loss::teacher));
  }

  void judge(const MemberMap& map, const MemberMap& reverse) const {
    if (used(Loss::bijectivity)) {
      bijectivity_loss(work_, map.fmap, reverse.fmap, term(Loss::bijectivity));
    }
    if (used(Loss::orthogonality)) orthogonality_loss(work_, map.fmap, term(Loss::orthogonality));
    if (used(Loss::laplacian)) {
      work_.kernels().laplacian_loss(map.spectra, map.fmap.value.data, map.fmap.gradient.data,
                                     term(Loss::laplacian));
    }
    if (used(Loss::descriptor)) {
      descriptor_loss(work_, map.fmap, map.from.multipliers(), map.to.multipliers(),
                      term(Loss::descriptor));
    }
  }

  Workspace& work_;
  const NetworkSettings& settings_;
  std::array<kernels::LossTerm, loss_count> terms_;
};

}  // namespace

void group_gradient(Workspace& work, const Weights& weights, const DeviceShapes& shapes,
                    const TrainingGroup& group, const NetworkSettings& settings, float* result) {
  const Workspace::Scope scope(work);
  const Architecture& net = weights.architecture();
  const int size = static_cast<int>(group.shapes.size());
  work.device().set_zero(result, (net.parameter_count + loss_count) * sizeof(float));

  std::vector<Member> members;
  members.reserve(size);
  for (const int shape : group.shapes) {
    members.emplace_back(work, weights, shapes.get(work, shape), group.first_descriptor, settings);
  }
  const PairLosses losses(work, settings, size * (size - 1), result + net.parameter_count);
  for (int b = 1; b < size; ++b) {
    for (int a = 0; a < b; ++a) losses.add(members[a], members[b]);
  }

  const WeightGradients gradients{result, work.zeros(1, static_cast<int>(net.filter_floats)).data};
  for (Member& member : members) member.backward(gradients);
  weights.fold(gradients);
}

}  // namespace morphvq
