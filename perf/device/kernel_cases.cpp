#include "arrays.hpp"
#include "cases.hpp"
#include "kernels/map_kernels.hpp"
#include "kernels/queued_work.hpp"
#include "morphvq/hsn/workspace.hpp"
#include "support/random_arrays.hpp"

namespace morphvq {
namespace {

/// After one call to warm up, doubles the number of calls until they last long enough.
void time_calls(const Bench& bench, const std::function<void()>& call) {
  constexpr double long_enough = 0.25;
  call();
  kernels::finish_queued_work();
  for (int calls = 1;; calls *= 2) {
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < calls; ++i) call();
    kernels::finish_queued_work();
    const double seconds = seconds_since(start);
    if (seconds > long_enough) return write_arrays(bench.folder / "seconds", seconds / calls);
  }
}

}  // namespace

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
