#include "morphvq/maps/registration.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/parallel/pair_graph.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

/// Matches this rank's pairs, and returns the whole pull on each of its own shapes.
ShapeTable<Matrix> pull_together(const Communicator& comm, kernels::Device& device,
                                 const Pairs& pairs, ShapeTable<Matrix> features,
                                 double strictness) {
  const Indices shapes = shapes_in(pairs);
  const ShapeExchange exchange(comm, shapes);
  exchange.fetch(features);
  ShapeTable<Matrix> pulls(features.size());
  for (std::size_t shape = 0; shape < features.size(); ++shape) {
    pulls[shape] = no_pull(static_cast<int>(features[shape].rows()));
  }
  if (!pairs.empty()) {
    ShapeTable<DeviceMatrix> clouds(features.size());
    for (const int shape : shapes) clouds[shape] = DeviceMatrix(device, features[shape]);
    std::vector<CloudPair> batch;
    for (const Pair& pair : pairs) {
      batch.push_back({clouds[pair.first].cloud(), clouds[pair.second].cloud()});
    }
    const auto maps = match_pairs(device, batch, clouds[shapes.front()].columns());
    for (std::size_t e = 0; e < pairs.size(); ++e) {
      const auto [first, second] = pairs[e];
      add_pull(pulls[first], features[first], features[second], maps[e].p2p_12, maps[e].p2p_21,
               strictness);
      add_pull(pulls[second], features[second], features[first], maps[e].p2p_21, maps[e].p2p_12,
               strictness);
    }
  }
  exchange.sum_to_owners(pulls);
  return pulls;
}

}  // namespace

double strictness_at(const RegistrationSettings& settings, int level) {
  return settings.strictness * (level + 1) / settings.levels;
}

std::vector<RegistrationLevel> registration_levels(const RegistrationSettings& settings,
                                                   const SurfaceFields& surface) {
  constexpr double first_size = 4;
  const auto last_size = static_cast<double>(surface.basis.values.size());
  std::vector<RegistrationLevel> levels;
  for (int level = 0; level < settings.levels; ++level) {
    const double along = settings.levels > 1 ? level / (settings.levels - 1.0) : 1;
    const double size = first_size * std::pow(last_size / first_size, along);
    const double points = settings.samples * std::max(0.3, std::sqrt(size / last_size));
    levels.push_back({static_cast<int>(std::lround(size)),
                      std::min(static_cast<int>(std::lround(points)), surface.size()),
                      settings.stiffness * std::pow(3, 1 - along)});
  }
  return levels;
}

ShapeTable<Deformation> register_jointly(const Communicator& comm, kernels::Device& device,
                                         const ShapeTable<SurfaceFields>& surfaces,
                                         const RegistrationSettings& settings, std::uint64_t seed,
                                         const Progress& progress, const SavePoints& saves) {
  const auto n = static_cast<int>(surfaces.size());
  const Indices owned = owned_shapes(comm, n);
  ShapeTable<Deformation> deformations(n);
  int step = 0;
  const auto state = StateParts().shared(step).by_shape(deformations);
  for (saves.restore(state); step < settings.levels; ++step) {
    saves.offer(state);
    const auto level_of = [&](int shape) {
      return registration_levels(settings, surfaces[shape])[step];
    };
    ShapeTable<Matrix> features(n);
    parallel_for(owned.size(), [&](int i) {
      const int shape = owned[i];
      features[shape] = anchor_features(
          surfaces[shape],
          latent_positions(surfaces[shape], deformations[shape], level_of(shape).points),
          settings.weights);
    });
    Random random(seed, "registration partners", step);
    const ShapeTable<Matrix> pulls =
        pull_together(comm, device, my_pairs(comm, random_pairs(n, settings.partners, random)),
                      std::move(features), strictness_at(settings, step));
    parallel_for(owned.size(), [&](int i) {
      const int shape = owned[i];
      const RegistrationLevel level = level_of(shape);
      deformations[shape] =
          fit_deformation(surfaces[shape], pulls[shape], level.size, level.stiffness);
    });
    progress((step + 1.0) / settings.levels);
  }
  return deformations;
}

}  // namespace morphvq
