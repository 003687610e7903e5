#include <fmt/format.h>

#include <Eigen/LU>

#include "morphvq/io/landmark_writers.hpp"
#include "morphvq/io/mesh_writer.hpp"
#include "morphvq/io/piecewise_file.hpp"
#include "morphvq/io/table.hpp"
#include "morphvq/mesh/snapping.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/study/exports.hpp"

namespace morphvq {
namespace {

/// What the tables of the whole collection need of a specimen.
struct ExportedSpecimen {
  Frame frame;
  LandmarkSet dense;  ///< On the file's mesh, in its frame.
};

LandmarkSet in_common_frame(const ExportedSpecimen& specimen) {
  LandmarkSet set = specimen.dense;
  // Seven decimals keep all that the single-precision analysis knows, in half the text.
  for (auto point : set.points.rowwise()) {
    point = (1e7 * specimen.frame.to_common(point)).array().round() / 1e7;
  }
  return set;
}

std::string transform_row(const ExportedSpecimen& specimen) {
  const Frame& frame = specimen.frame;
  MatrixD T = MatrixD::Identity(4, 4);
  T.topLeftCorner<3, 3>() = frame.pose.transpose() / frame.scale;
  T.topRightCorner<3, 1>() = frame.to_common(Point::Zero()).transpose();
  return csv_row(specimen.dense.specimen, std::span<const double>(T.data(), T.size()));
}

/// Each rank spells out its own specimens. Collective.
void write_collection(const Communicator& comm, const ShapeTable<ExportedSpecimen>& specimens,
                      const std::filesystem::path& folder) {
  const auto write = [&](const char* name, const std::string& head, const auto& row) {
    write_in_pieces(comm, folder / name, head, static_cast<int>(specimens.size()),
                    [&](int i) { return row(specimens[i]); });
  };
  std::string entries = "specimen";
  for (int entry = 0; entry < 16; ++entry) {
    entries += fmt::format(",m{}{}", 1 + entry / 4, 1 + entry % 4);
  }
  write("transforms.csv", entries + '\n', transform_row);
  // Only the root's header counts, and it owns the first specimen.
  const std::string header = wide_csv_header(specimens.front().dense.points.rows());
  write("dense.tps", "", [](const auto& one) { return tps_record(one.dense); });
  write("dense.csv", header, [](const auto& one) { return wide_csv_row(one.dense); });
  write("dense_aligned.tps", "", [](const auto& one) { return tps_record(in_common_frame(one)); });
  write("dense_aligned.csv", header,
        [](const auto& one) { return wide_csv_row(in_common_frame(one)); });
}

class SpecimenExporter {
 public:
  SpecimenExporter(const Store& analysis, std::filesystem::path folder)
      : analysis_(analysis),
        names_(analysis.read<InputRecord>("input").names),
        folder_(std::move(folder)) {}

  [[nodiscard]] std::size_t size() const { return names_.size(); }

  [[nodiscard]] ExportedSpecimen write_specimen(int specimen) const {
    const auto frame = analysis_.read<Frame>(specimen_path(specimen, "surface/frame"));
    auto mesh = analysis_.read<TriangleMesh>(specimen_path(specimen, "surface/original"));
    Points dense =
        analysis_.read<Matrix>(specimen_path(specimen, "variables/dense_points")).cast<double>();
    for (auto point : dense.rowwise()) point = frame.to_file(point);
    LandmarkSet set{names_[specimen], {}, snap_to_surface(mesh, dense)};
    for (Index i = 1; i <= dense.rows(); ++i) set.labels.push_back(std::to_string(i));
    write_markups(folder_ / "markups" / (set.specimen + ".mrk.json"), set);

    for (auto vertex : mesh.vertices.rowwise()) vertex = frame.to_common(vertex);
    if (frame.pose.determinant() < 0) mesh.faces.col(1).swap(mesh.faces.col(2));
    write_ply(folder_ / "aligned" / (set.specimen + ".ply"), mesh);
    return {frame, {set.specimen, {}, std::move(set.points)}};
  }

 private:
  const Store& analysis_;
  std::vector<std::string> names_;
  std::filesystem::path folder_;
};

}  // namespace

void export_specimens(const Communicator& comm, const Store& analysis,
                      const std::filesystem::path& folder) {
  const SpecimenExporter exporter(analysis, folder / exports_folder);
  ShapeTable<ExportedSpecimen> specimens(exporter.size());
  const Indices owned = owned_shapes(comm, specimens.size());
  share_input_errors(comm, [&] {
    parallel_for(owned.size(),
                 [&](int i) { specimens[owned[i]] = exporter.write_specimen(owned[i]); });
  });
  write_collection(comm, specimens, folder / exports_folder);
}

}  // namespace morphvq
