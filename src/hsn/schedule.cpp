#include "morphvq/hsn/schedule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "morphvq/base/error.hpp"
#include "morphvq/base/random.hpp"

namespace morphvq {
namespace {

/// Entry `index` of a random permutation of [0, count) that is too long to store: a Feistel network
/// permutes the enclosing power of four, and is applied until the result is in range.
std::uint64_t permuted(std::uint64_t index, std::uint64_t count, std::uint64_t key) {
  constexpr std::uint64_t rounds = 4;
  const int half = (static_cast<int>(std::bit_width(count)) + 1) / 2;
  const std::uint64_t mask = (std::uint64_t{1} << half) - 1;
  do {
    for (std::uint64_t round = 0; round < rounds; ++round) {
      const std::uint64_t low = index & mask;
      const std::uint64_t noise = Random(key, "pair order", low * rounds + round).bits();
      index = (low << half) | (((index >> half) ^ noise) & mask);
    }
  } while (index >= count);
  return index;
}

}  // namespace

TrainingSchedule::TrainingSchedule(const NetworkSettings& settings, int shape_count,
                                   std::uint64_t seed)
    : settings_(settings),
      shape_count_(shape_count),
      seed_(seed),
      pairs_(static_cast<std::uint64_t>(shape_count) * (shape_count - 1) / 2),
      group_size_(std::min(settings.group_size, shape_count)),
      groups_(
          std::min(settings.groups_per_step, std::max(2, shape_count / (2 * settings.group_size)))),
      steps_(static_cast<int>(std::min<double>(
          settings.steps, std::ceil(static_cast<double>(pairs_) * settings.epochs / groups_)))) {
  if (shape_count < 2) throw InputError("the network learns from pairs; give two or more shapes.");
}

TrainingGroup TrainingSchedule::group(int step, int index) const {
  const std::uint64_t draw = static_cast<std::uint64_t>(step) * groups_ + index;
  const std::uint64_t pair =
      permuted(draw % pairs_, pairs_, Random(seed_, "epoch", draw / pairs_).bits());
  // Round a circle of the shapes: all neighbours, then all pairs two apart, and so on.
  const int first = static_cast<int>(pair % shape_count_);
  const int apart = 1 + static_cast<int>(pair / shape_count_);
  Indices shapes{first, (first + apart) % shape_count_};
  Random random(seed_, "training group", draw);
  while (std::ssize(shapes) < group_size_) {
    const int shape = random.below(shape_count_);
    if (std::ranges::find(shapes, shape) == shapes.end()) shapes.push_back(shape);
  }
  return {shapes, random.below(settings_.descriptor_channels - settings_.commuted_descriptors + 1)};
}

double TrainingSchedule::learning_rate(int step) const {
  if (!settings_.anneal) return settings_.learning_rate;
  constexpr double warm_share = 0.1;
  const double share = (step + 0.5) / steps_;
  return settings_.learning_rate * std::min(share / warm_share, (1 - share) / (1 - warm_share));
}

}  // namespace morphvq
