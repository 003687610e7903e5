#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "morphvq/analysis/pair_map.hpp"
#include "morphvq/io/colours.hpp"
#include "morphvq/io/piecewise_file.hpp"
#include "morphvq/io/specimen_names.hpp"
#include "morphvq/io/table.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/parallel/shared_errors.hpp"

namespace morphvq {
namespace {

struct MapOptions {
  std::filesystem::path run;
  std::string source;
  std::string target;
  std::filesystem::path output;
  std::string device;
};

int named_specimen(const std::vector<std::string>& names, const std::string& written) {
  if (const std::optional<int> found = find_specimen(names, written)) return *found;
  throw InputError(
      fmt::format("{} is not a specimen of this run. Name it as in specimens.csv, such as {}.",
                  written, names.front()));
}

void write_point_map(const std::filesystem::path& file, const TriangleMesh& from,
                     const TriangleMesh& to, const std::vector<SurfacePoint>& images) {
  constexpr int rows_a_piece = 1000;
  const auto count = static_cast<int>(from.vertices.rows());
  const auto piece = [&](int number) {
    std::string rows;
    for (int v = number * rows_a_piece; v < std::min(count, (number + 1) * rows_a_piece); ++v) {
      Eigen::Matrix<double, 1, 10> row;
      row << from.vertices.row(v), images[v].face, images[v].weights, position(to, images[v]);
      rows += csv_row(std::to_string(v), std::span<const double>(row.data(), row.size()));
    }
    return rows;
  };
  write_in_pieces(Communicator::self(), file,
                  "vertex,from_x,from_y,from_z,face,weight1,weight2,weight3,x,y,z\n",
                  (count + rows_a_piece - 1) / rows_a_piece, piece);
}

void write_functional_map(const std::filesystem::path& file, const Matrix& fmap) {
  std::vector<std::string> header;
  for (Index column = 1; column <= fmap.cols(); ++column) {
    header.push_back(fmt::format("phi{}", column));
  }
  CsvWriter table(header);
  for (const auto row : fmap.rowwise()) {
    for (const float entry : row) table.number(entry);
    table.end_row();
  }
  table.save(file);
}

/// Each vertex of the target takes the colour of its place on the source.
void write_coloured_meshes(const std::filesystem::path& folder, const SpecimenSurface& source,
                           const SpecimenSurface& target,
                           const std::vector<SurfacePoint>& target_on_source) {
  TriangleMesh posed = source.original;
  for (auto vertex : posed.vertices.rowwise()) vertex = source.frame.to_common(vertex);
  Points places(target_on_source.size(), 3);
  for (Index i = 0; i < places.rows(); ++i) places.row(i) = position(posed, target_on_source[i]);
  write_ply(folder / "source_coloured.ply", source.original,
            place_colours(posed.vertices, posed.vertices));
  write_ply(folder / "target_coloured.ply", target.original, place_colours(places, posed.vertices));
}

void export_pair(kernels::Device& device, const MapOptions& options) {
  const Store analysis = open_analysis(options.run);
  const auto names = analysis.read<InputRecord>("input").names;
  const int first = named_specimen(names, options.source);
  const int second = named_specimen(names, options.target);
  const MappedSpecimen source = read_mapped_specimen(analysis, first);
  const MappedSpecimen target = read_mapped_specimen(analysis, second);
  const DirectedMap forward = map_specimen(device, source, target);
  const DirectedMap backward = map_specimen(device, target, source);

  const std::filesystem::path& folder = options.output;
  write_point_map(folder / "source_to_target.csv", source.surface.original, target.surface.original,
                  forward.points);
  write_point_map(folder / "target_to_source.csv", target.surface.original, source.surface.original,
                  backward.points);
  write_functional_map(folder / "fmap_source_to_target.csv", forward.fmap);
  write_functional_map(folder / "fmap_target_to_source.csv", backward.fmap);
  write_coloured_meshes(folder, source.surface, target.surface, backward.points);
  CsvWriter coverage({"from", "to", "coverage"});
  coverage.text(names[first]).text(names[second]).number(forward.coverage).end_row();
  coverage.text(names[second]).text(names[first]).number(backward.coverage).end_row();
  coverage.save(folder / "pair_coverage.csv");
  fmt::print(stderr,
             "The maps between {} and {} are in {}\n"
             "Bijective coverage: {:.1f}% from the source, {:.1f}% from the target.\n"
             "Vertices and faces are numbered from 0, as in the coloured meshes.\n",
             names[first], names[second], folder.string(), 100 * forward.coverage,
             100 * backward.coverage);
}

}  // namespace

Command add_map_command(CLI::App& app) {
  const auto options = std::make_shared<MapOptions>();
  CLI::App* map = app.add_subcommand("map", "Write one pair's maps and colour-coded meshes");
  map->add_option("RUN", options->run, "The folder of a finished run")->required();
  map->add_option("SOURCE", options->source, "A specimen of the run")->required();
  map->add_option("TARGET", options->target, "Another specimen")->required();
  map->add_option("-o,--output", options->output, "The folder for the results")->required();
  add_device_option(*map, options->device);
  map->footer("Example: morphvq map analysis bone_0001 bone_0002 -o pair");
  return {map, [options](const Communicator& comm) {
            kernels::Device& device = start_device(comm, options->device);
            share_input_errors(comm, [&] {
              if (comm.is_root()) export_pair(device, *options);
            });
          }};
}

}  // namespace morphvq
