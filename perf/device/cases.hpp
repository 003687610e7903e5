#pragma once
#include <chrono>
#include <filesystem>
#include <functional>
#include <vector>

#include "kernels/device.hpp"
#include "morphvq/hsn/settings.hpp"

// Each case writes its inputs, its results and `seconds` into a folder, for perf/baselines.py or
// perf/peers.
namespace morphvq {

struct Bench {
  kernels::Device& device;
  std::filesystem::path folder;
  bool small = false;                  ///< Sizes for a rehearsal.
  std::function<double()> peak_bytes;  ///< Of the device's memory, since the program started.
  std::vector<std::filesystem::path> meshes;
};

using Clock = std::chrono::steady_clock;

[[nodiscard]] inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// After one call to warm up, doubles the number of calls until they last long enough, and writes a
/// call's `seconds` and `cpu_seconds`.
void time_calls(const Bench& bench, const std::function<void()>& call);

/// Times train_network() on synthetic bones, then takes the gradient of the step that would follow.
void training_case(const Bench& bench, NetworkSettings settings);

/// The paper's network, forward and backward, on one shape of 2,000 points.
void pass_case(const Bench& bench);

/// A convolution over discs without neighbours, forward and backward, which leaves its products.
void products_case(const Bench& bench);

/// Factors and solves all systems of a default step's functional maps.
void solves_case(const Bench& bench);

/// Both directions of a batch of pairs.
void nearest_case(const Bench& bench, int points, int pairs);

/// On the host: 100 eigenpairs of the one mesh, remeshed to 12,000 vertices.
void eigenpairs_case(const Bench& bench);

/// On one thread of the host: auto3dgm's coarse fit of all pairs of the meshes, and its fine fit
/// along their spanning tree.
void auto3dgm_case(const Bench& bench);

}  // namespace morphvq
