#include <cstdint>

#include "kernels/network_kernels.hpp"
#include "probe.hpp"

// Compilers may evaluate a call's arguments in any order, but in the same one for both devices.
namespace morphvq {
namespace {

using kernels::bands;

constexpr int points = 19;
constexpr int channels = 16;
constexpr int outputs = 21;
constexpr int map_size = 11;
constexpr std::size_t feature_size = std::size_t{points} * kernels::feature_planes * channels;
constexpr std::size_t filter_size = kernels::filter_size(channels);
constexpr std::size_t map_entries = std::size_t{map_size} * map_size;

/// Points on a circle. In band b, each neighbours the two that are b + 1 steps away.
kernels::Neighbourhoods circle_discs(Probe& p) {
  constexpr std::uint32_t turn = 1U << kernels::angle_bits;
  Indices starts{0};
  std::vector<std::uint32_t> links;
  std::vector<std::uint32_t> angles;
  for (int i = 0; i < points; ++i) {
    for (int step = 1; step <= bands; ++step) {
      for (const bool onwards : {true, false}) {
        const int j = (i + (onwards ? step : points - step)) % points;
        Random pair(step, "edge", onwards ? i : j);
        const std::uint32_t theta = pair.below(turn);
        const std::uint32_t phi = pair.below(turn);
        links.push_back((j << kernels::fraction_bits) + pair.below(1 << kernels::fraction_bits));
        angles.push_back(onwards ? theta * turn + phi
                                 : (theta + turn / 2 - phi) % turn * turn + (turn - phi) % turn);
      }
      starts.push_back(static_cast<int>(links.size()));
    }
  }
  return {points,           starts.back(),           p.unread(starts),         p.unread(links),
          p.unread(angles), p.noise(points, 0.5, 1), p.noise(points, 0.1, 0.2)};
}

kernels::Filter random_filter(Probe& p) {
  return {channels, p.noise(kernels::radial_size(channels)),
          p.noise(kernels::phase_size(channels), -3, 3)};
}

kernels::Convolution random_convolution(Probe& p) {
  return {circle_discs(p), channels, p.noise(filter_size), p.noise(filter_size)};
}

kernels::Nonlinearity random_nonlinearity(Probe& p) {
  return {points, channels, p.noise(2 * channels)};
}

kernels::Head random_head(Probe& p) {
  return {points, channels, outputs, p.noise(channels * outputs), p.noise(2 * outputs)};
}

kernels::Spectra random_spectra(Probe& p) {
  const auto rising = [&] {
    std::vector<float> values(map_size);
    for (int i = 0; i < map_size; ++i) values[i] = static_cast<float>(i + p.random.uniform());
    return p.copy(values);
  };
  return {map_size, rising(), rising()};
}

kernels::Multipliers random_multipliers(Probe& p) {
  return {points, map_size, p.noise(map_size * points), p.noise(points * map_size), outputs, 3, 2};
}

kernels::LossTerm new_loss(Probe& p) { return {10, p.noise(1, 0, 0.01)}; }

float* features(Probe& p) { return p.noise(feature_size); }

void probe_expand_filter(Probe& p) {
  p.device.network().expand_filter(random_filter(p), p.noise(filter_size), p.noise(filter_size));
}

void probe_expand_filter_backward(Probe& p) {
  p.device.network().expand_filter_backward(random_filter(p), p.noise(filter_size),
                                            p.noise(kernels::radial_size(channels)),
                                            p.noise(kernels::phase_size(channels)));
}

void probe_convolve(Probe& p) {
  p.device.network().convolve(random_convolution(p), features(p), features(p), features(p));
}

void probe_convolve_backward(Probe& p) {
  p.device.network().convolve_backward(random_convolution(p), features(p), features(p), features(p),
                                       features(p), p.noise(filter_size));
}

void probe_rectify(Probe& p) {
  p.device.network().rectify(random_nonlinearity(p), features(p), features(p));
}

void probe_rectify_backward(Probe& p) {
  p.device.network().rectify_backward(random_nonlinearity(p), features(p), features(p),
                                      p.noise(2 * channels));
}

void probe_transport(Probe& p) {
  Indices starts{0};
  std::vector<kernels::TransportLink> links;
  for (int i = 0; i < points; ++i) {
    for (const int source : p.random.distinct(i % 4, points)) {
      links.push_back({source, 0.6F, -0.8F, static_cast<float>(p.random.uniform())});
    }
    starts.push_back(static_cast<int>(links.size()));
  }
  p.device.network().transport({points, p.unread(starts), p.unread(links), channels, true},
                               features(p), features(p), features(p));
}

void probe_head(Probe& p) {
  p.device.network().head(random_head(p), features(p), p.noise(points * outputs));
}

void probe_head_backward(Probe& p) {
  p.device.network().head_backward(random_head(p), features(p), p.noise(points * outputs),
                                   features(p), p.noise(channels * outputs), p.noise(2 * outputs));
}

void probe_normalise_rows(Probe& p) {
  p.device.network().normalise_rows(points, outputs, p.noise(points * outputs), p.noise(points));
}

void probe_normalise_rows_backward(Probe& p) {
  p.device.network().normalise_rows_backward(points, outputs, p.noise(points * outputs),
                                             p.noise(points, 0.5, 1), p.noise(points * outputs));
}

/// The order of the factors is each back end's own, so only the solutions can be compared.
void probe_map_systems(Probe& p) {
  std::vector<float> gram(map_entries);
  for (int i = 0; i < map_size; ++i) {
    for (int j = 0; j < map_size; ++j) gram[i * map_size + j] = 1.0F / (1 + std::abs(i - j));
  }
  float* factors = p.unread(std::vector<float>(kernels::map_factors_size(map_size)));
  p.device.network().factor_map_systems({random_spectra(p), p.copy(gram), 2, 0.1F}, factors);
  p.device.network().solve_map_systems(map_size, factors, p.noise(map_entries));
}

void probe_multipliers(Probe& p) {
  p.device.network().multipliers(random_multipliers(p), p.noise(points * outputs),
                                 p.noise(2 * map_entries));
}

void probe_multipliers_backward(Probe& p) {
  p.device.network().multipliers_backward(random_multipliers(p), p.noise(2 * map_entries),
                                          p.noise(points * outputs));
}

void probe_squared_error(Probe& p) {
  p.device.network().squared_error(2, map_size, 1, p.noise(2 * map_entries), new_loss(p));
}

void probe_laplacian_loss(Probe& p) {
  p.device.network().laplacian_loss(random_spectra(p), p.noise(map_entries),
                                    p.noise(map_entries, 0, 0.01), new_loss(p));
}

void probe_teacher_loss(Probe& p) {
  const auto cloud = [&](int count) {
    return kernels::TaughtCloud{count, p.noise(count * channels, -0.4, 0.4), p.noise(count * 3),
                                p.noise(count * channels, 0, 0.01)};
  };
  p.device.network().teacher_loss({cloud(points), cloud(37), channels, 0.3F, 0.5F}, new_loss(p));
}

void probe_add_scaled(Probe& p) {
  p.device.network().add_scaled(map_entries, 0.3F, p.noise(map_entries), p.noise(map_entries));
}

void probe_adam(Probe& p) {
  p.device.network().adam({.size = map_entries,
                           .gradient = p.noise(map_entries),
                           .mean = p.noise(map_entries),
                           .square = p.noise(map_entries, 0.1, 1),
                           .parameters = p.noise(map_entries),
                           .step = 3,
                           .rate = 1});
}

}  // namespace

std::vector<KernelProbe> network_probes() {
  return {{"expand_filter", probe_expand_filter},
          {"expand_filter_backward", probe_expand_filter_backward},
          {"convolve", probe_convolve},
          {"convolve_backward", probe_convolve_backward},
          {"rectify", probe_rectify},
          {"rectify_backward", probe_rectify_backward},
          {"transport", probe_transport},
          {"head", probe_head},
          {"head_backward", probe_head_backward},
          {"normalise_rows", probe_normalise_rows},
          {"normalise_rows_backward", probe_normalise_rows_backward},
          {"factor_map_systems with solve_map_systems", probe_map_systems},
          {"multipliers", probe_multipliers},
          {"multipliers_backward", probe_multipliers_backward},
          {"squared_error", probe_squared_error},
          {"laplacian_loss", probe_laplacian_loss},
          {"teacher_loss", probe_teacher_loss},
          {"add_scaled", probe_add_scaled},
          {"adam", probe_adam}};
}

}  // namespace morphvq
