#include "program.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cmath>
#include <cstdlib>
#include <stdexcept>

#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/specimen_names.hpp"
#include "morphvq/mesh/geometry.hpp"

namespace morphvq {

std::string shell_prelude(const std::filesystem::path& folder) {
  // This process is an MPI job itself, whose variables would mislead the one that it starts.
  return fmt::format(
      "cd '{}' && unset $(env | grep -E '^(OMPI|PMIX|ORTE)_' | cut -d= -f1) && "
      "export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 &&",
      folder.string());
}

std::string launcher(int ranks) {
  if (ranks == 1) return "";
  // Waiting ranks give way, and mpirun does not pause for seconds after one has failed.
  return fmt::format(
      "'{}' --oversubscribe --mca mpi_yield_when_idle 1 --mca odls_base_sigkill_timeout 0 -n {}",
      MORPHVQ_MPIEXEC, ranks);
}

Outcome run_program(const std::filesystem::path& folder, const std::string& arguments, int ranks) {
  const ScratchFolder logs;
  const std::string command =
      fmt::format("{} timeout 900 {} '{}' {} >'{}' 2>&1", shell_prelude(folder), launcher(ranks),
                  MORPHVQ_PROGRAM, arguments, (logs / "log").string());
  const int status = std::system(command.c_str());
  return {WEXITSTATUS(status), read_bytes(logs / "log")};
}

SmallJob::SmallJob(int count) {
  write("small.toml", R"(vertices = 1500
eigenpairs = 40
dense_points = 300
[align]
fine_points = 128
[registration]
levels = 12
samples = 800
[network]
points = [300, 80]
radii = [0.14, 0.3]
widths = [8, 8]
down_blocks = [1, 1]
up_blocks = [1, 0]
descriptor_channels = 48
map_size = 20
steps = 40
[zoomout]
first_size = 20
last_size = 30
samples = 600
[panel]
samples = 800
)");
  const Outcome made = (*this)(fmt::format("synth -n {} --vertices 2000 -o bones", count));
  if (made.status != 0) throw std::runtime_error(made.output);
}

TriangleMesh with_end_broken_off(TriangleMesh mesh) {
  const Points centred = mesh.vertices.rowwise() - surface_centroid(mesh);
  Index tip = 0;
  centred.rowwise().norm().maxCoeff(&tip);
  const VectorD reach = centred * centred.row(tip).transpose() / centred.row(tip).squaredNorm();
  Indices kept;
  for (int face = 0; face < mesh.faces.rows(); ++face) {
    if (reach[mesh.faces(face, 0)] < 0.35) kept.push_back(face);
  }
  mesh.faces = mesh.faces(kept, Eigen::all).eval();
  return mesh;
}

std::vector<std::string> column_of(const std::filesystem::path& file, const std::string& name) {
  const Table table = read_table(file, {name});
  std::vector<std::string> values;
  values.reserve(table.rows.size());
  for (const TableRow& row : table.rows) values.push_back(row.cells[table.column(name)]);
  return values;
}

MatrixD read_scores(const std::filesystem::path& run, const std::string& kind) {
  const Table table = read_table(run / "scores" / (kind + ".csv"), {"specimen", "pc1"});
  MatrixD scores(table.rows.size(), table.header.size() - 1);
  for (Index row = 0; row < scores.rows(); ++row) {
    for (Index c = 0; c < scores.cols(); ++c)
      scores(row, c) = std::stod(table.rows[row].cells[c + 1]);
  }
  return scores;
}

double carried_error(const std::filesystem::path& run, const std::vector<LandmarkSet>& truth,
                     int templates) {
  const ScratchFolder scratch;
  write_landmarks(scratch / "given.csv", {truth.begin(), truth.begin() + templates});
  const Outcome outcome = run_program(
      scratch.path(), fmt::format("landmarks '{}' --templates given.csv -o out", run.string()));
  if (outcome.status != 0) throw std::runtime_error(outcome.output);
  const auto carried = read_landmarks({scratch / "out/landmarks.csv"});
  const auto names = column_of(run / "specimens.csv", "specimen");
  const auto areas = column_of(run / "specimens.csv", "area");
  double sum = 0;
  for (std::size_t i = templates; i < truth.size(); ++i) {
    const int row = find_specimen(names, truth[i].specimen).value();
    sum += (carried[row].points - truth[i].points).rowwise().norm().mean() /
           std::sqrt(std::stod(areas[row]));
  }
  return sum / static_cast<double>(truth.size() - templates);
}

}  // namespace morphvq
