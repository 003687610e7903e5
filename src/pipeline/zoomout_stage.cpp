#include <map>
#include <utility>

#include "morphvq/base/dense.hpp"
#include "morphvq/hsn/descriptors.hpp"
#include "morphvq/maps/coverage.hpp"
#include "morphvq/maps/kernel_signatures.hpp"
#include "morphvq/mesh/laplacian.hpp"
#include "morphvq/parallel/pair_graph.hpp"
#include "morphvq/parallel/pair_results.hpp"
#include "morphvq/pipeline/stages.hpp"

namespace morphvq {
namespace {

Pairs map_pairs(const Job& job, const Matrix& signatures) {
  constexpr int most_shapes_for_all_pairs = 30;
  constexpr int neighbours = 3;
  constexpr int random_partners = 4;
  if (job.settings.pairs == "all" || job.size() <= most_shapes_for_all_pairs) {
    return all_pairs(job.size());
  }
  Random random(job.settings.seed, "map pairs");
  return sparse_pairs(job.comm, signatures, neighbours, random_partners, random);
}

/// Takes the place of the samples, which no later stage needs.
ZoomOutShapes zoomout_shapes(const Job& job, RunState& state) {
  const Settings& settings = job.settings;
  const Indices owned = job.owned();
  ZoomOutShapes shapes{ShapeTable<Eigenbasis>(job.size()), ShapeTable<Matrix>(job.size())};
  parallel_for(owned.size(), [&](int i) {
    const int shape = owned[i];
    SurfaceFields samples = std::exchange(state.samples[shape], {}).first(settings.zoomout.samples);
    shapes.bases[shape] = {samples.basis.values,
                           samples.basis.vectors.leftCols(settings.zoomout.last_size)};
    shapes.anchors[shape].resize(samples.size(), 0);
    if (!settings.anchored) return;
    if (settings.learn)
      samples.descriptors = product(samples.basis.vectors, state.descriptors[shape]);
    shapes.anchors[shape] = anchor_features(
        samples, latent_positions(samples, state.deformations[shape], samples.size()),
        settings.panel.weights);
  });
  return shapes;
}

/// WKS or HKS of this rank's shapes, in the form in which the map layer takes learned descriptors.
ShapeTable<Matrix> fixed_descriptors(const Job& job) {
  constexpr int count = 100;
  const auto signature =
      job.settings.fixed_descriptors == "wks" ? wave_kernel_signature : heat_kernel_signature;
  const Indices owned = job.owned();
  ShapeTable<Matrix> spectral(job.size());
  parallel_for(owned.size(), [&](int i) {
    const int shape = owned[i];
    const Eigenbasis basis = basis_checkpoint(job, shape).load();
    const VectorD mass = lumped_mass(surface_checkpoint(job, shape).load().mesh);
    spectral[shape] =
        signature_coefficients(signature(basis, count), basis, mass, job.settings.network.map_size);
  });
  return spectral;
}

/// The map layer's solutions, cut to the size at which refinement starts.
std::vector<PairMaps> described_maps(const Job& job, const RunState& state,
                                     const ZoomOutShapes& shapes, const Pairs& pairs) {
  ShapeTable<Matrix> spectral = job.settings.learn ? state.descriptors : fixed_descriptors(job);
  ShapeTable<Vector> values(job.size());
  for (const int shape : job.owned()) values[shape] = shapes.bases[shape].values;
  const ShapeExchange exchange(job.comm, shapes_in(pairs));
  exchange.fetch(spectral);
  exchange.fetch(values);
  // Signatures span only a dozen directions, so the Laplacian must settle the rest of a map.
  constexpr double signature_regularisation = 1000;
  NetworkSettings layer = job.settings.network;
  if (!job.settings.learn) layer.map_regularisation *= signature_regularisation;
  const auto solve = [&](int from, int to) -> Matrix {
    const int size = job.settings.zoomout.first_size;
    return solve_functional_map(job.device, spectral[from], values[from], spectral[to], values[to],
                                layer)
        .topLeftCorner(size, size);
  };
  std::vector<PairMaps> maps(pairs.size());
  parallel_for(pairs.size(), [&](int e) {
    maps[e] = {solve(pairs[e].first, pairs[e].second), solve(pairs[e].second, pairs[e].first)};
  });
  return maps;
}

/// Sends each pair's maps to the owner of its first shape, to be stored with that specimen.
ShapeTable<SpecimenMaps> maps_by_specimen(const Job& job, MapNetwork network) {
  std::vector<Bytes> outgoing(job.comm.size());
  for (std::size_t e = 0; e < network.pairs.size(); ++e) {
    Packer pack(outgoing[owner_of(job.comm, network.pairs[e].first)]);
    pack(network.pairs[e]);
    pack(std::exchange(network.maps[e], {}));
  }
  ShapeTable<std::map<int, PairMaps>> received(job.size());
  for (const Bytes& message : job.comm.exchange(std::move(outgoing))) {
    for (Unpacker unpack(message); !unpack.at_end();) {
      const auto pair = unpack.take<Pair>();
      unpack(received[pair.first][pair.second]);
    }
  }
  const Index size = job.settings.zoomout.last_size;
  ShapeTable<SpecimenMaps> table(job.size());
  for (const int shape : job.owned()) {
    SpecimenMaps& stored = table[shape];
    stored.to_partner.resize(std::ssize(received[shape]), size * size);
    stored.from_partner.resizeLike(stored.to_partner);
    for (const auto& [partner, maps] : std::exchange(received[shape], {})) {
      const Index row = std::ssize(stored.partners);
      stored.to_partner.row(row) = maps.fmap_12.reshaped<Eigen::RowMajor>();
      stored.from_partner.row(row) = maps.fmap_21.reshaped<Eigen::RowMajor>();
      stored.partners.push_back(partner);
    }
  }
  return table;
}

/// The maps that refinement starts from.
std::vector<PairMaps> first_maps(const Job& job, const RunState& state, const ZoomOutShapes& shapes,
                                 const ShapeTable<Matrix>& bases, const Pairs& pairs) {
  if (!job.settings.anchored) return described_maps(job, state, shapes, pairs);
  return MapFitter(job.comm, job.device, pairs, bases)
      .fit(shapes.anchors, job.settings.zoomout.first_size);
}

MapCoverage measure_coverage(const Job& job, const RunState& state, const ZoomOutShapes& shapes,
                             const Pairs& all, const MapNetwork& refined) {
  constexpr int most_pairs = 60;
  const auto count = static_cast<int>(all.size());
  Indices drawn =
      Random(job.settings.seed, "coverage").distinct(std::min(most_pairs, count), count);
  std::ranges::sort(drawn);
  Pairs sample;
  for (const int e : drawn) sample.push_back(all[e]);
  Pairs mine;
  std::vector<const PairMaps*> after;
  for (std::size_t e = 0; e < refined.pairs.size(); ++e) {
    if (!std::binary_search(sample.begin(), sample.end(), refined.pairs[e])) continue;
    mine.push_back(refined.pairs[e]);
    after.push_back(&refined.maps[e]);
  }
  ShapeTable<Matrix> bases(job.size());
  for (const int shape : job.owned()) bases[shape] = shapes.bases[shape].vectors;
  const std::vector<PairMaps> before = first_maps(job, state, shapes, bases, mine);
  ShapeExchange(job.comm, shapes_in(mine)).fetch(bases);
  std::vector<std::vector<double>> shares(mine.size());
  parallel_for(mine.size(), [&](int e) {
    const Matrix& first = bases[mine[e].first];
    const Matrix& second = bases[mine[e].second];
    for (const PairMaps* maps : {&before[e], after[e]}) {
      shares[e].push_back((bijective_coverage(job.device, first, second, maps->fmap_12) +
                           bijective_coverage(job.device, second, first, maps->fmap_21)) /
                          2);
    }
  });
  shares = gather_by_pair(job.comm, sample, mine, shares);
  MapCoverage coverage;
  for (std::size_t e = 0; e < sample.size(); ++e) {
    coverage.first.push_back(sample[e].first);
    coverage.second.push_back(sample[e].second);
    coverage.before.push_back(shares[e][0]);
    coverage.after.push_back(shares[e][1]);
  }
  return coverage;
}

}  // namespace

void zoomout_stage(const Job& job, RunState& state, const Progress& progress) {
  const Pairs all = map_pairs(job, state.signatures);
  const Pairs pairs = my_pairs(job.comm, all);
  const ZoomOutShapes shapes = zoomout_shapes(job, state);
  RefinedMaps refined = consistent_zoomout(
      job.comm, job.device, shapes, pairs,
      job.settings.anchored ? std::vector<PairMaps>() : described_maps(job, state, shapes, pairs),
      job.settings.zoomout, job.settings.seed, progress, StageSavePoints(job));
  state.coverage = measure_coverage(job, state, shapes, all, refined.network);
  state.limit_shape = std::move(refined.limit_shape);
  state.maps = maps_by_specimen(job, std::move(refined.network));
}

}  // namespace morphvq
