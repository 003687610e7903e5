#pragma once
#include <chrono>
#include <filesystem>
#include <functional>

#include "kernels/device.hpp"
#include "morphvq/hsn/settings.hpp"

// Each case writes its inputs, its results and `seconds` into a folder, for perf/baselines.py.
namespace morphvq {

struct Bench {
  kernels::Device& device;
  std::filesystem::path folder;
  bool small = false;                  ///< Sizes for a rehearsal.
  std::function<double()> peak_bytes;  ///< Of the device's memory, since the program started.
};

using Clock = std::chrono::steady_clock;

[[nodiscard]] inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Times train_network() on synthetic bones, then takes the gradient of the step that would follow.
void training_case(const Bench& bench, NetworkSettings settings);

/// Factors and solves all systems of a default step's functional maps.
void solves_case(const Bench& bench);

/// Both directions of a batch of pairs.
void nearest_case(const Bench& bench, int points, int pairs);

}  // namespace morphvq
