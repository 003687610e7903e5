#include <ctime>

#include "arrays.hpp"
#include "cases.hpp"
#include "kernels/map_kernels.hpp"
#include "kernels/queued_work.hpp"
#include "morphvq/hsn/workspace.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {

void time_calls(const Bench& bench, const std::function<void()>& call) {
  constexpr double long_enough = 0.5;
  call();
  kernels::finish_queued_work();
  for (int calls = 1;; calls *= 2) {
    const Clock::time_point start = Clock::now();
    const std::clock_t cpu_start = std::clock();
    for (int i = 0; i < calls; ++i) call();
    kernels::finish_queued_work();
    const double seconds = seconds_since(start);
    if (seconds < long_enough) continue;
    const auto ticks = static_cast<double>(std::clock() - cpu_start);
    write_arrays(bench.folder / "cpu_seconds", ticks / CLOCKS_PER_SEC / calls);
    return write_arrays(bench.folder / "seconds", seconds / calls);
  }
}

void products_case(const Bench& bench) {
  constexpr int points = 12000;
  constexpr int channels = 16;
  constexpr int products = 3;  // For y, d_x and d_filter.
  Random random(0, "products");
  const Matrix x = random_matrix(Index{points} * kernels::feature_planes, channels, random);
  const Matrix filter = random_matrix(kernels::filter_size(channels), 1, random);

  Workspace work(bench.device);
  const float* ones = work.upload(Vector(Vector::Ones(points)));
  const float* W = work.upload(filter);
  const kernels::Convolution layer{{.points = points,
                                    .starts = work.upload(Indices(points * kernels::bands + 1)),
                                    .areas = ones,
                                    .inverse_disc_areas = ones},
                                   channels,
                                   W,
                                   W};
  const DeviceMatrix input = work.upload_matrix(x);
  const DeviceMatrix y = work.matrix(input.rows, channels);
  const DeviceMatrix d_x = work.matrix(input.rows, channels);
  const DeviceMatrix d_filter = work.zeros(static_cast<int>(filter.size()), 1);
  time_calls(bench, [&] {
    work.kernels().convolve(layer, input.data, nullptr, y.data);
    work.kernels().convolve_backward(layer, input.data, y.data, nullptr, d_x.data, d_filter.data);
  });
  write_arrays(bench.folder / "flops", 2 * filter.size() * points * products);
  write_arrays(bench.folder / "filter", filter);
  write_arrays(bench.folder / "x", x);
  write_arrays(bench.folder / "d_x", work.download<Matrix>(d_x));
}

void solves_case(const Bench& bench) {
  const NetworkSettings settings;
  const int size = settings.map_size;
  const int maps = 2 * settings.groups_per_step;
  Random random(0, "solves");
  Matrix grams(maps * size, size);
  for (Index map = 0; map < maps; ++map) {
    // Small enough for the regularisation to matter.
    const Matrix F = random_matrix(size, settings.descriptor_channels, random) / 500;
    grams.middleRows(map * size, size) = product_transposed(F, F);
  }
  const Matrix sides = random_matrix(grams.rows(), size, random);
  const Vector values = Vector::LinSpaced(size, 0, 1);

  Workspace work(bench.device);
  const float* spectrum = work.upload(values);
  const DeviceMatrix gram = work.upload_matrix(grams);
  const float* side = work.upload(sides);
  const DeviceMatrix rows = work.matrix(gram.rows, size);
  float* factors = work.floats(kernels::map_factors_size(size));
  time_calls(bench, [&] {
    bench.device.set_zero(rows.data, rows.size() * sizeof(float));
    work.kernels().add_scaled(rows.size(), 1, side, rows.data);
    for (int map = 0; map < maps; ++map) {
      work.kernels().factor_map_systems({{size, spectrum, spectrum},
                                         gram.middle_rows(map * size, size).data,
                                         static_cast<float>(settings.map_regularisation),
                                         static_cast<float>(settings.map_ridge)},
                                        factors);
      work.kernels().solve_map_systems(size, factors, rows.middle_rows(map * size, size).data);
    }
  });
  write_arrays(bench.folder / "settings", settings);
  write_arrays(bench.folder / "values", values);
  write_arrays(bench.folder / "grams", grams);
  write_arrays(bench.folder / "sides", sides);
  write_arrays(bench.folder / "solutions", work.download<Matrix>(rows));
}

void nearest_case(const Bench& bench, int points, int pairs) {
  constexpr int dimensions = 62;  // With two columns for the norms, the baseline's depth is 64.
  if (bench.small) points /= 4;
  Random random(0, "nearest");
  const Matrix clouds = random_matrix(2L * pairs * points, dimensions, random);
  Indices nearest(clouds.rows());

  Workspace work(bench.device);
  const DeviceMatrix on_device = work.upload_matrix(clouds);
  kernels::Buffer<int> found(bench.device, nearest.size());
  std::vector<kernels::NearestSearch> batch;
  for (int first = 0; first < on_device.rows; first += 2 * points) {
    batch.push_back({{on_device.middle_rows(first, points).data, points},
                     {on_device.middle_rows(first + points, points).data, points},
                     dimensions,
                     found.data() + first,
                     found.data() + first + points});
  }
  time_calls(bench, [&] { bench.device.maps().nearest_neighbours(batch); });
  found.download(nearest);
  write_arrays(bench.folder / "pairs", pairs);
  write_arrays(bench.folder / "clouds", clouds);
  write_arrays(bench.folder / "nearest", nearest);
}

}  // namespace morphvq
