#include "morphvq/pipeline/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "morphvq/base/error.hpp"
#include "morphvq/base/range_check.hpp"
#include "morphvq/base/spelling.hpp"

namespace morphvq {
namespace {

void check_source_of_maps(const Settings& s, std::vector<std::string>& found) {
  if (s.learn && s.anchored != (s.network.teacher_weight > 0)) {
    found.emplace_back(
        "network.teacher_weight must be above 0 if anchored is true and 0 if it is false: the "
        "teacher is the registration, and trains the descriptors that anchored matches use");
  }
  if (s.learn || s.anchored) {
    if (s.fixed_descriptors == "none") return;
    found.emplace_back(
        R"(fixed_descriptors must be "none" unless learn and anchored are both false)");
  } else if (s.fixed_descriptors != "wks" && s.fixed_descriptors != "hks") {
    found.emplace_back(
        "learn and anchored are both false, which leaves nothing to make maps from: set "
        R"(fixed_descriptors to "wks" or "hks")");
  }
}

}  // namespace

Settings preset_settings(const std::string& name) {
  Settings settings;
  settings.preset = name;
  if (name == "fast") {
    settings.learn = false;
  } else if (name == "paper") {
    settings.pairs = "all";
    settings.eigenpairs = 70;
    settings.anchored = false;
    settings.align.coarse_points = 128;
    settings.network = paper_network_settings();
    settings.zoomout.latent_share = 0.9;
    settings.zoomout.cycle_weights = true;
  } else if (name != "default") {
    throw InputError(fmt::format("there is no preset \"{}\": use default, fast or paper.{}", name,
                                 did_you_mean(name, {"default", "fast", "paper"})));
  }
  return settings;
}

int sample_count(const Settings& s) {
  return std::max({s.align.fine_points, s.registration.samples, s.zoomout.samples});
}

std::vector<std::string> problems(const Settings& s) {
  RangeCheck within;
  std::vector<std::string>& found = within.found;
  const auto weights_within = [&](const std::string& table, const FeatureWeights& weights) {
    FeatureWeights::fields(weights, [&](const char* name, double weight) {
      within(table + ".weights." + name, weight, 0, 10);
    });
  };
  if (s.pairs != "auto" && s.pairs != "all") found.emplace_back(R"(pairs must be "auto" or "all")");
  within("seed", s.seed, 0, std::numeric_limits<int>::max());
  within("vertices", s.vertices, 500, 200'000);
  within("eigenpairs", s.eigenpairs, 20, std::min(s.vertices / 5, 500));
  within("descriptor_samplings", s.descriptor_samplings, 1, 100);
  within("dense_points", s.dense_points, 10, 200'000);
  within("align.coarse_points", s.align.coarse_points, 16, s.align.fine_points);
  within("align.fine_points", s.align.fine_points, 16, std::min(s.vertices, 2048));
  within("registration.levels", s.registration.levels, 1, 1000);
  within("registration.samples", s.registration.samples, 3 * s.eigenpairs, 200'000);
  within("registration.partners", s.registration.partners, 1, 100);
  within("registration.stiffness", s.registration.stiffness, 1e-7, 1);
  within("registration.strictness", s.registration.strictness, 0, 10);
  weights_within("registration", s.registration.weights);
  within("zoomout.first_size", s.zoomout.first_size, 10, s.zoomout.last_size);
  within("zoomout.last_size", s.zoomout.last_size, 10, s.eigenpairs);
  within("zoomout.step", s.zoomout.step, 1, 500);
  within("zoomout.samples", s.zoomout.samples, 3 * s.zoomout.last_size, 200'000);
  within("zoomout.latent_share", s.zoomout.latent_share, 0.3, 1);
  within("zoomout.latent_weight", s.zoomout.latent_weight, 1e-3, 10);
  within("panel.members", s.panel.members, 1, 256);
  within("panel.samples", s.panel.samples, 3 * s.eigenpairs, 200'000);
  within("panel.oversampling", s.panel.oversampling, 1, 100);
  within("panel.described_share", s.panel.described_share, 0, 1);
  weights_within("panel", s.panel.weights);

  if (s.learn || !s.anchored) {
    for (const std::string& problem : problems(s.network)) found.push_back("network." + problem);
    within("network.map_size", s.network.map_size, s.anchored ? 1 : s.zoomout.first_size,
           s.eigenpairs);
  }
  check_source_of_maps(s, found);
  return found;
}

}  // namespace morphvq
