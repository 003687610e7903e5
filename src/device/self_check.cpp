#include "morphvq/device/self_check.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "kernels/cpu/cpu_device.hpp"
#include "probe.hpp"

namespace morphvq {
namespace {

/// Of an array's largest entry. Rounding stays far below it, and a wrong term far above.
constexpr double self_check_tolerance = 1e-3;

bool arrays_agree(const std::vector<double>& found, const std::vector<double>& expected) {
  const double largest = std::abs(std::ranges::max(expected, {}, [](double x) { return x * x; }));
  return std::ranges::equal(found, expected, [&](double x, double y) {
    return std::abs(x - y) <= self_check_tolerance * largest;
  });
}

std::vector<std::vector<double>> results_on(kernels::Device& device, const KernelProbe& kernel) {
  try {
    Probe probe(device);
    kernel.call(probe);
    return probe.results();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string("while checking ") + kernel.name + ", " + error.what());
  }
}

}  // namespace

std::vector<std::string> kernels_unlike_the_cpu(kernels::Device& device) {
  std::vector<std::string> names;
  for (const std::vector<KernelProbe>& family : {map_probes(), network_probes()}) {
    for (const KernelProbe& kernel : family) {
      if (!std::ranges::equal(results_on(device, kernel), results_on(kernels::cpu_device(), kernel),
                              arrays_agree)) {
        names.emplace_back(kernel.name);
      }
    }
  }
  return names;
}

}  // namespace morphvq
