#include "morphvq/hsn/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>

#include "kernels/network_kernels.hpp"
#include "morphvq/base/range_check.hpp"

namespace morphvq {
namespace {

constexpr int unlimited = std::numeric_limits<int>::max();

void check_architecture(const NetworkSettings& s, RangeCheck& check) {
  const std::size_t levels = s.points.size();
  if (levels == 0 || !std::ranges::is_sorted(s.points, std::greater{})) {
    check.found.emplace_back("points must list one or more levels, the largest first");
  }
  const auto check_levels = [&](const char* name, const auto& values, double low, double high) {
    if (values.size() != levels) {
      check.found.push_back(
          fmt::format("{} has {} entries, but must have {}, one for each entry of points", name,
                      values.size(), levels));
    }
    for (const double value : values) check(name, value, low, high);
  };
  check_levels("points", s.points, 1, 1'000'000);
  check_levels("radii", s.radii, 1e-3, 10.0);
  check_levels("widths", s.widths, 1, 256);
  check_levels("down_blocks", s.down_blocks, 0, 32);
  check_levels("up_blocks", s.up_blocks, 0, 32);
  check("neighbours", s.neighbours, 1, kernels::max_neighbours);
  check("descriptor_channels", s.descriptor_channels, 1, 2048);
  check("matching_channels", s.matching_channels, 1, 256);
  check("map_size", s.map_size, 2, 256);
  if (levels > 0 && s.map_size > s.points.front() / 2) {
    check.found.push_back(
        fmt::format("map_size is {}, which needs at least {} points on the first level", s.map_size,
                    2L * s.map_size));
  }
  check("map_regularisation", s.map_regularisation, 0.0, 1e6);
  check("map_ridge", s.map_ridge, 1e-6, 1.0);
}

void check_training(const NetworkSettings& s, RangeCheck& check) {
  constexpr double max_weight = 1e9;
  check("bijectivity_weight", s.bijectivity_weight, 0.0, max_weight);
  check("orthogonality_weight", s.orthogonality_weight, 0.0, max_weight);
  check("laplacian_weight", s.laplacian_weight, 0.0, max_weight);
  check("descriptor_weight", s.descriptor_weight, 0.0, max_weight);
  check("teacher_weight", s.teacher_weight, 0.0, max_weight);
  if (std::max({s.bijectivity_weight, s.orthogonality_weight, s.laplacian_weight,
                s.descriptor_weight, s.teacher_weight}) == 0) {
    check.found.emplace_back("teacher_weight or another loss's weight must be positive");
  }
  check("commuted_descriptors", s.commuted_descriptors, 1, std::max(s.descriptor_channels, 1));
  check("teacher_temperature", s.teacher_temperature, 1e-3, 10.0);
  check("teacher_sigma", s.teacher_sigma, 1e-4, 1.0);
  check("steps", s.steps, 0, unlimited);
  check("epochs", s.epochs, 1, unlimited);
  check("groups_per_step", s.groups_per_step, 1, 65536);
  check("group_size", s.group_size, 2, 64);
  check("learning_rate", s.learning_rate, 1e-8, 1.0);
}

}  // namespace

NetworkSettings paper_network_settings() {
  return {.points = {12000, 6000, 1500, 150},
          .radii = {0.1, 0.2, 0.4, 0.8},
          .widths = {16, 24, 32, 48},
          .down_blocks = {3, 2, 2, 2},
          .up_blocks = {2, 2, 2, 2},
          .neighbours = 256,
          .vector_heat = true,
          .local_inputs = false,
          .commuted_descriptors = 60,
          .teacher_weight = 0,
          .steps = 1'000'000,
          .epochs = 1,
          .groups_per_step = 1,
          .group_size = 2,
          .learning_rate = 1e-3,
          .anneal = false};
}

std::vector<std::string> problems(const NetworkSettings& settings) {
  RangeCheck check;
  check_architecture(settings, check);
  check_training(settings, check);
  return check.found;
}

}  // namespace morphvq
