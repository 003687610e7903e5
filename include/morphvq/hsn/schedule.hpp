#pragma once
#include <cstdint>

#include "morphvq/base/matrix.hpp"
#include "morphvq/hsn/settings.hpp"

namespace morphvq {

/// Shapes whose losses are taken together, and the first of the descriptors that their maps should
/// commute with.
struct TrainingGroup {
  Indices shapes;
  int first_descriptor = 0;
};

/// What each step of training does: a function of the seed, never of the ranks. A group starts
/// from a pair, and an epoch draws every pair once, in random order. Further shapes are random.
class TrainingSchedule {
 public:
  /// Throws InputError for fewer than two shapes.
  TrainingSchedule(const NetworkSettings& settings, int shape_count, std::uint64_t seed);

  [[nodiscard]] int steps() const { return steps_; }
  [[nodiscard]] int groups() const { return groups_; }
  [[nodiscard]] int group_size() const { return group_size_; }
  [[nodiscard]] TrainingGroup group(int step, int index) const;
  [[nodiscard]] double learning_rate(int step) const;

 private:
  NetworkSettings settings_;
  int shape_count_;
  std::uint64_t seed_;
  std::uint64_t pairs_;
  int group_size_;
  int groups_;
  int steps_;
};

}  // namespace morphvq
