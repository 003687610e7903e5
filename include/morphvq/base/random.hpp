#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

namespace morphvq {

/// SplitMix64. A stream follows from the run's seed, its purpose and its item (a step, a shape),
/// never from the rank or the thread. Unlike <random>'s, its draws are the same in every library.
class Random {
 public:
  Random(std::uint64_t seed, std::string_view purpose, std::uint64_t item = 0);

  std::uint64_t bits();
  /// In [0, 1).
  double uniform();
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  double normal();
  /// In [0, bound).
  int below(int bound);
  /// `count` different numbers of [0, bound) in random order; count = bound is a permutation.
  std::vector<int> distinct(int count, int bound);

 private:
  std::uint64_t state_;
};

}  // namespace morphvq
