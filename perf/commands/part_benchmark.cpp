// Times what no command does alone, and prints the seconds:
//   part_benchmark read MESH
//   part_benchmark report RUN PAGE [GROUPS]
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <limits>

#include "kernels/cpu/cpu_device.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/report/report.hpp"

namespace morphvq {
namespace {

double seconds_of(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The best of as many tries as fit in a moment, then the mesh's counts and the sum of its corners'
/// coordinates, by which the caller knows that it was read right.
void time_reader(const std::filesystem::path& file) {
  constexpr double moment = 0.3;
  TriangleMesh mesh;
  double best = std::numeric_limits<double>::infinity();
  for (double spent = 0; spent < moment;) {
    mesh = {};
    const double seconds = seconds_of([&] { mesh = read_mesh(file); });
    best = std::min(best, seconds);
    spent += seconds;
  }
  double sum = 0;
  for (const int vertex : mesh.faces.reshaped()) sum += mesh.vertices.row(vertex).cwiseAbs().sum();
  fmt::print("{} {} {}\n", best, mesh.faces.rows(), sum);
}

/// Without the tests of groups, whose tables are a small part of the page.
void time_report(const std::filesystem::path& run, const std::filesystem::path& page,
                 StudyRequest request) {
  const Communicator comm = Communicator::world();
  configure_threads(comm, 0);
  request.permutations = 19;
  const Store analysis = open_analysis(run);
  Findings findings;
  const Study study = load_study(analysis, request, findings);
  const Atlas atlas = build_atlas(comm, kernels::cpu_device(), analysis, study, findings);
  fmt::print("{}\n", seconds_of([&] {
               write_report(comm, page, analysis, study, findings, atlas, run / "timings.csv");
             }));
}

}  // namespace
}  // namespace morphvq

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 2 && words[0] == "read") {
    morphvq::time_reader(words[1]);
  } else if (words.size() >= 3 && words[0] == "report") {
    const morphvq::MpiSession session;
    morphvq::StudyRequest request;
    if (words.size() > 3) request.groups = words[3];
    morphvq::time_report(words[1], words[2], request);
  } else {
    fmt::print(stderr, "Usage: part_benchmark read MESH | report RUN PAGE [GROUPS]\n");
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return EXIT_FAILURE;
}
