#pragma once
#include <functional>

namespace morphvq {

/// Told the share of a stage, 0 to 1, that this rank has finished. May be called from any thread.
using Progress = std::function<void(double)>;

inline void ignore_progress(double /*share*/) {}

/// Reports a step's own 0 to 1 as `from` to `to` of the whole, which must outlive it.
[[nodiscard]] inline Progress part_of(const Progress& whole, double from, double to) {
  return [&whole, from, to](double share) { whole(from + share * (to - from)); };
}

}  // namespace morphvq
