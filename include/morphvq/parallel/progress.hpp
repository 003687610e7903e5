#pragma once
#include <functional>

namespace morphvq {

/// Told the share of a stage, 0 to 1, that this rank has finished. May be called from any thread.
using Progress = std::function<void(double)>;

inline void ignore_progress(double /*share*/) {}

}  // namespace morphvq
