#include "morphvq/latent/consistent_zoomout.hpp"

#include <algorithm>
#include <cmath>

#include "morphvq/base/dense.hpp"
#include "morphvq/latent/cycle_weights.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {

Matrix with_latent_functions(const Matrix& anchors, const Matrix& basis, const Matrix& latent_basis,
                             double weight) {
  const auto scale = static_cast<float>(weight / std::sqrt(latent_basis.cols()));
  Matrix features(basis.rows(), anchors.cols() + latent_basis.cols());
  features << anchors, product(basis.leftCols(latent_basis.rows()), scale * latent_basis);
  return features;
}

RefinedMaps consistent_zoomout(const Communicator& comm, kernels::Device& device,
                               const ZoomOutShapes& shapes, const Pairs& pairs,
                               std::vector<PairMaps> maps, const ZoomOutSettings& settings,
                               std::uint64_t seed, const Progress& progress,
                               const SavePoints& saves) {
  // Matches barely move with the limit shape's last digits; the shape variables do.
  constexpr double matching_tolerance = 1e-2;
  constexpr double final_tolerance = 5e-5;
  const auto n = static_cast<int>(shapes.bases.size());
  const Indices owned = owned_shapes(comm, n);
  ShapeTable<Matrix> bases(n);
  ShapeTable<Vector> eigenvalues(n);
  for (const int shape : owned) {
    bases[shape] = shapes.bases[shape].vectors.leftCols(settings.last_size);
    eigenvalues[shape] = shapes.bases[shape].values;
  }
  const MapFitter fitter(comm, device, pairs, std::move(bases));
  LimitShapeSolver solver(comm, device, std::move(eigenvalues), seed);

  int size = settings.first_size;
  MapNetwork network{pairs, std::move(maps), std::vector<PairWeights>(pairs.size())};
  LimitShape limit;
  const auto find_limit_shape = [&] {
    if (settings.cycle_weights) network.weights = cycle_weights(comm, n, network);
    limit = solver.solve(network, size, static_cast<int>(settings.latent_share * size),
                         size == settings.last_size ? final_tolerance : matching_tolerance);
    progress((size - settings.first_size + 1.0) / (settings.last_size - settings.first_size + 1));
  };
  const auto state = StateParts().shared(size).by_shape(limit.bases, solver.block());
  if (!saves.restore(state)) {
    if (comm.sum(static_cast<double>(network.maps.size())) == 0) {
      network.maps = fitter.fit(shapes.anchors, size);
    }
    find_limit_shape();
  }
  while (size < settings.last_size) {
    saves.offer(state);
    ShapeTable<Matrix> features(n);
    parallel_for(owned.size(), [&](int i) {
      const int shape = owned[i];
      features[shape] = with_latent_functions(shapes.anchors[shape], shapes.bases[shape].vectors,
                                              limit.bases[shape], settings.latent_weight);
    });
    size = std::min(size + settings.step, settings.last_size);
    network.maps.clear();
    network.maps = fitter.fit(std::move(features), size);
    find_limit_shape();
  }
  return {std::move(network), std::move(limit)};
}

}  // namespace morphvq
