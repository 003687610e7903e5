#include <gtest/gtest.h>
#include <omp.h>

#include "morphvq/analysis/records.hpp"
#include "morphvq/device/choice.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/run.hpp"
#include "morphvq/synth/synth.hpp"
#include "support/distances.hpp"
#include "support/scratch_folder.hpp"

namespace morphvq {
namespace {

Settings tiny_settings(const std::string& preset) {
  Settings settings = preset_settings(preset);
  settings.vertices = 500;
  settings.eigenpairs = 20;
  settings.descriptor_samplings = 1;
  settings.dense_points = 50;
  settings.align.coarse_points = 32;
  settings.align.fine_points = 64;
  settings.registration.levels = 3;
  settings.registration.samples = 150;
  settings.network.points = {100, 30};
  settings.network.radii = {0.25, 0.5};
  settings.network.widths = {8, 8};
  settings.network.down_blocks = {1, 1};
  settings.network.up_blocks = {1, 0};
  settings.network.descriptor_channels = 24;
  settings.network.commuted_descriptors = 2;
  settings.network.map_size = 12;
  settings.network.steps = 3;
  settings.zoomout.first_size = 12;
  settings.zoomout.last_size = 20;
  settings.zoomout.step = 8;
  settings.zoomout.samples = 150;
  settings.panel.samples = 150;
  return settings;
}

VectorD shape_distances(const std::filesystem::path& run, const std::string& kind) {
  return pair_distances(open_analysis(run).read<MatrixD>("components/" + kind + "/scores"));
}

void expect_the_distances_of_the_cpu(const Settings& settings) {
  const auto comm = Communicator::world();
  const int threads_before = thread_count();
  // Two streams on one rank, or one on each of two.
  omp_set_num_threads(comm.size() == 1 ? 2 : 1);
  const ScratchFolder scratch;
  const std::filesystem::path folder = comm.broadcast(scratch.path().string());
  write_synthetic_collection(comm, {.count = 6, .seed = 1, .vertices = 600}, folder);
  for (const char* device : {"cpu", "cuda"}) {
    run_analysis(comm, choose_device(comm, device).device,
                 {{folder / "meshes"}, folder / device, {}, {}, settings, {}});
  }
  comm.barrier();
  for (const char* kind : variable_kinds) {
    const VectorD expected = shape_distances(folder / "cpu", kind);
    // Rounding may change a nearest neighbour, and that moves the distances a little.
    EXPECT_LT((shape_distances(folder / "cuda", kind) - expected).norm(), 0.01 * expected.norm())
        << kind;
  }
  comm.barrier();
  omp_set_num_threads(threads_before);
}

TEST(WholeJob, DefaultPreset) { expect_the_distances_of_the_cpu(tiny_settings("default")); }

TEST(WholeJob, PaperPreset) { expect_the_distances_of_the_cpu(tiny_settings("paper")); }

}  // namespace
}  // namespace morphvq
