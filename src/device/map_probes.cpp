#include "kernels/map_kernels.hpp"
#include "probe.hpp"

namespace morphvq {
namespace {

void probe_gemm(Probe& p) {
  p.device.gemm({.rows = 9,
                 .columns = 21,
                 .depth = 13,
                 .a = {p.noise(13 * 10), 10, true},
                 .b = {p.noise(13 * 21), 21},
                 .c = p.noise(9 * 22),
                 .c_stride = 22,
                 .accumulate = true});
}

/// Only the values are compared, since each vector's sign is free.
void probe_symmetric_eigen(Probe& p) {
  std::vector<double> matrix(7 * 7);
  for (double& entry : matrix) entry = p.random.uniform(-1, 1);
  std::vector<double> values(7);
  const bool solved = p.device.symmetric_eigen(matrix, values);
  p.copy(solved ? values : std::vector<double>(7));
}

void probe_nearest_neighbours(Probe& p) {
  // Sixty-fourths make every distance exact, so that rounding cannot choose another neighbour.
  const auto cloud = [&](int count, int dimensions) {
    std::vector<float> points(count * dimensions);
    for (float& x : points) x = static_cast<float>(p.random.below(129) - 64) / 64;
    return kernels::Cloud{p.copy(points), count};
  };
  for (const int dimensions : {5, 37}) {
    const kernels::NearestSearch search{cloud(141, dimensions), cloud(67, dimensions), dimensions,
                                        p.copy(Indices(141, -1)), p.copy(Indices(67, -1))};
    p.device.maps().nearest_neighbours({&search, 1});
  }
}

void probe_pull_back(Probe& p) {
  const kernels::PullBack map{.projector_2 = {p.noise(11 * 45), 45},
                              .basis_1 = {p.noise(50 * 14), 14},
                              .p2p_21 = p.copy(p.random.distinct(45, 50)),
                              .points = 45,
                              .size_1 = 13,
                              .size_2 = 11,
                              .fmap_12 = p.noise(11 * 13)};
  p.device.maps().pull_back({&map, 1});
}

void probe_block_product(Probe& p) {
  const std::vector<kernels::MatrixBlock> blocks{{0, 1, false}, {1, 0, false}, {0, 0, true}};
  p.device.maps().block_product({.block_rows = 2,
                                 .block_size = 7,
                                 .vectors = 5,
                                 .row_starts = p.copy(Indices{0, 2, 3}),
                                 .blocks = p.unread(blocks),
                                 .stored = p.noise(2 * 7 * 7),
                                 .in = p.noise(2 * 7 * 5),
                                 .out = p.noise(2 * 7 * 5)});
}

void probe_inner_product(Probe& p) {
  p.device.maps().inner_product({.panels = 3,
                                 .panel_rows = 7,
                                 .vectors = 5,
                                 .a = p.noise(3 * 7 * 5),
                                 .b = p.noise(3 * 7 * 5),
                                 .out = p.copy(std::vector<double>(5 * 5))});
}

void probe_shifted_step(Probe& p) {
  p.device.maps().shifted_step({.rows = 21,
                                .vectors = 5,
                                .scale = 0.7F,
                                .shifts = p.noise(5),
                                .image = p.noise(21 * 5),
                                .current = p.noise(21 * 5),
                                .previous = p.noise(21 * 5),
                                .next = p.noise(21 * 5)});
}

}  // namespace

std::vector<KernelProbe> map_probes() {
  return {{"gemm", probe_gemm},
          {"symmetric_eigen", probe_symmetric_eigen},
          {"nearest_neighbours", probe_nearest_neighbours},
          {"pull_back", probe_pull_back},
          {"block_product", probe_block_product},
          {"inner_product", probe_inner_product},
          {"shifted_step", probe_shifted_step}};
}

}  // namespace morphvq
