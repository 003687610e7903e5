#include "morphvq/hsn/training.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <iterator>
#include <stdexcept>

#include "morphvq/base/median.hpp"
#include "morphvq/hsn/group_gradient.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

using kernels::Buffer;

/// The memory for shapes that stay on the device between steps; the other half is left for
/// activations. Copies in the host's own memory gain nothing.
std::size_t resident_bytes(kernels::Device& device) {
  return device.has_own_memory() ? device.free_memory() / 2 : 0;
}

/// All that one step hands to the next.
struct TrainingState {
  int step = 0;
  TrainedNetwork network;
  Vector mean;    ///< Adam's average of the gradient,
  Vector square;  ///< and of its square.
};

TrainingState untrained_state(const NetworkSettings& settings, int steps, std::uint64_t seed) {
  const Vector parameters = initial_parameters(Architecture(settings), seed);
  const Vector zero = Vector::Zero(parameters.size());
  return {0, {parameters, Matrix::Zero(steps, loss_count)}, zero, zero};
}

/// This rank's part of each step, and its copy of the weights and the optimiser.
class Trainer {
 public:
  Trainer(const Communicator& comm, kernels::Device& device,
          const ShapeTable<TrainingShape>& shapes, const NetworkSettings& settings,
          const TrainingSchedule& schedule, const TrainingState& start)
      : comm_(comm),
        device_(device),
        shapes_(shapes),
        resident_bytes_(resident_bytes(device)),
        settings_(settings),
        schedule_(schedule),
        weights_(device, settings, start.network.parameters),
        size_(weights_.parameters().size()),
        mean_(Buffer<float>::from(device, start.mean)),
        square_(Buffer<float>::from(device, start.square)),
        total_(device, size_ + loss_count),
        host_total_(total_.size()) {
    for (int group = comm.rank(); group < schedule.groups(); group += comm.size()) {
      groups_.push_back(group);
      results_.emplace_back(device, total_.size());
      if (std::ssize(workspaces_) < thread_count()) workspaces_.emplace_back(device);
    }
  }

  /// What this rank's groups use in the steps [first, end), and its device does not hold.
  [[nodiscard]] Indices needed_shapes(int first, int end) const {
    Indices needed;
    for (int step = first; step < end; ++step) {
      for (const int group : groups_) {
        std::ranges::copy(schedule_.group(step, group).shapes, std::back_inserter(needed));
      }
    }
    std::erase_if(needed, [this](int shape) { return shapes_.is_resident(shape); });
    return needed;
  }

  void keep_on_device(const Indices& shapes) { shapes_.keep(device_, shapes, resident_bytes_); }

  /// Returns the losses.
  Eigen::Vector<float, loss_count> take_step(int step) {
    take_own_groups(step);
    average_all_groups();
    if (!std::isfinite(host_total_.sum())) {
      throw std::runtime_error(
          fmt::format("the network's loss or gradient is not finite at step {} of {}. Lower "
                      "learning_rate, or raise map_ridge.",
                      step + 1, schedule_.steps()));
    }
    total_.upload(host_total_);
    weights_.update({.gradient = total_.data(),
                     .mean = mean_.data(),
                     .square = square_.data(),
                     .step = step + 1,
                     .rate = static_cast<float>(schedule_.learning_rate(step))});
    return host_total_.tail<loss_count>();
  }

  void download(TrainingState& state) const {
    weights_.parameters().download(state.network.parameters);
    mean_.download(state.mean);
    square_.download(state.square);
  }

 private:
  /// Each group has a result of its own, so the sum does not depend on which thread took which.
  void take_own_groups(int step) {
    std::atomic<std::size_t> next = 0;
    parallel_for(workspaces_.size(), [&](int worker) {
      for (std::size_t i = next++; i < groups_.size(); i = next++) {
        group_gradient(workspaces_[worker], weights_, shapes_, schedule_.group(step, groups_[i]),
                       settings_, results_[i].data());
      }
    });
  }

  /// Training magnifies any difference in rounding. A double holds a sum of a few floats exactly,
  /// so this mean is the same however the groups are shared among ranks.
  void average_all_groups() {
    VectorD sum = VectorD::Zero(host_total_.size());
    for (const Buffer<float>& result : results_) {
      result.download(host_total_);
      sum += host_total_.cast<double>();
    }
    comm_.sum(std::span(sum.data(), sum.size()));
    host_total_ = (sum / schedule_.groups()).cast<float>();
  }

  const Communicator& comm_;
  kernels::Device& device_;
  DeviceShapes shapes_;
  std::size_t resident_bytes_;
  const NetworkSettings& settings_;
  const TrainingSchedule& schedule_;
  Weights weights_;
  std::size_t size_;
  Buffer<float> mean_;
  Buffer<float> square_;
  Buffer<float> total_;
  Vector host_total_;
  Indices groups_;
  std::vector<Buffer<float>> results_;
  std::vector<Workspace> workspaces_;
};

/// How many steps' shapes a rank borrows at a time: all, if the collection is small enough.
int steps_per_loan(const Communicator& comm, const ShapeTable<TrainingShape>& shapes,
                   const TrainingSchedule& schedule) {
  constexpr double borrowed_bytes = 128e6;
  Bytes first_shape;
  if (owner_of(comm, 0) == comm.rank()) Packer{first_shape}(shapes.front());
  const double affordable = borrowed_bytes / comm.max(static_cast<double>(first_shape.size()));
  if (affordable >= static_cast<double>(shapes.size())) return schedule.steps();
  const int groups_per_rank = (schedule.groups() + comm.size() - 1) / comm.size();
  return std::max(1, static_cast<int>(affordable / (groups_per_rank * schedule.group_size())));
}

void check_teacher(const Communicator& comm, const ShapeTable<TrainingShape>& shapes) {
  const bool untaught = std::ranges::any_of(owned_shapes(comm, shapes.size()), [&](int shape) {
    const Matrix& latent = shapes[shape].latent;
    return latent.rows() != shapes[shape].point_count() || latent.cols() != 3;
  });
  if (comm.max(untaught ? 1 : 0) > 0) {
    throw std::invalid_argument("the teacher loss needs a latent position for every point");
  }
}

/// The loss of a sound run falls to about a third. Single steps are noisy, and a few say nothing.
void check_convergence(const TrainedNetwork& network) {
  constexpr Index fewest_steps = 20;
  constexpr Index untrained_steps = 3;
  constexpr double most_remaining_share = 0.95;
  if (!all_finite(network))
    throw NotFinite("the trained network is not finite. Lower learning_rate.");
  // The losses on maps vary far more from pair to pair than the teacher's, if there is one.
  const Vector taught = network.losses.col(static_cast<int>(Loss::teacher));
  const VectorD losses =
      (taught.any() ? taught : Vector(network.losses.rowwise().sum())).cast<double>();
  if (losses.size() < fewest_steps) return;
  const double before = losses.head(untrained_steps).maxCoeff();
  const double after = median(std::vector(losses.end() - losses.size() / 4, losses.end()));
  if (after > most_remaining_share * before) {
    throw std::runtime_error(fmt::format(
        "training did not converge: its loss went from {:.3g} to {:.3g} in {} steps, so the "
        "network was not used. Change network.learning_rate, or do without by --preset fast.",
        before, after, losses.size()));
  }
}

}  // namespace

TrainedNetwork train_network(const Communicator& comm, kernels::Device& device,
                             ShapeTable<TrainingShape>& shapes, const NetworkSettings& settings,
                             std::uint64_t seed, const Progress& progress,
                             const SavePoints& saves) {
  const TrainingSchedule schedule(settings, static_cast<int>(shapes.size()), seed);
  if (settings.teacher_weight > 0) check_teacher(comm, shapes);
  const int steps = schedule.steps();
  TrainingState state = untrained_state(settings, steps, seed);
  const auto parts = StateParts().shared(state.step, state.network, state.mean, state.square);
  saves.restore(parts);
  Trainer trainer(comm, device, shapes, settings, schedule, state);
  const int loan = steps_per_loan(comm, shapes, schedule);
  for (int& step = state.step; step < steps;) {
    const int end = step + std::min(loan, steps - step);
    const Indices needed = trainer.needed_shapes(step, end);
    const ShapeExchange exchange(comm, needed);
    exchange.fetch(shapes);
    trainer.keep_on_device(needed);
    for (; step < end; ++step) {
      saves.offer(parts, [&] { trainer.download(state); });
      state.network.losses.row(step) = trainer.take_step(step);
      progress((step + 1.0) / steps);
    }
    exchange.release(shapes);
  }
  trainer.download(state);
  check_convergence(state.network);
  return std::move(state.network);
}

}  // namespace morphvq
