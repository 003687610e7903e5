#include <fmt/format.h>

#include <Eigen/LU>

#include "morphvq/io/landmark_writers.hpp"
#include "morphvq/io/mesh_writer.hpp"
#include "morphvq/io/table.hpp"
#include "morphvq/mesh/snapping.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/stats/labels.hpp"
#include "morphvq/study/exports.hpp"

namespace morphvq {
namespace {

/// What the tables of the whole collection need of a specimen.
struct ExportedSpecimen {
  Frame frame;
  Points dense;  ///< On the file's mesh, in its frame.

  static void fields(auto& self, auto&& visit) {
    visit("frame", self.frame);
    visit("dense", self.dense);
  }
};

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
    return {frame, std::move(set.points)};
  }

  void write_collection(ShapeTable<ExportedSpecimen> specimens) const {
    write_transforms(specimens);
    std::vector<LandmarkSet> sets;
    for (std::size_t i = 0; i < size(); ++i) {
      sets.push_back({names_[i], {}, std::move(specimens[i].dense)});
    }
    write_dense("dense", sets);
    for (std::size_t i = 0; i < size(); ++i) {
      // Seven decimals keep all that the single-precision analysis knows, in half the text.
      for (auto point : sets[i].points.rowwise()) {
        point = (1e7 * specimens[i].frame.to_common(point)).array().round() / 1e7;
      }
    }
    write_dense("dense_aligned", sets);
  }

 private:
  void write_dense(const std::string& stem, const std::vector<LandmarkSet>& sets) const {
    write_tps(folder_ / (stem + ".tps"), sets);
    write_wide_csv(folder_ / (stem + ".csv"), sets);
  }

  void write_transforms(const ShapeTable<ExportedSpecimen>& specimens) const {
    std::vector<std::string> header{"specimen"};
    for (int entry = 0; entry < 16; ++entry) {
      header.push_back(fmt::format("m{}{}", 1 + entry / 4, 1 + entry % 4));
    }
    CsvWriter table(header);
    for (std::size_t i = 0; i < size(); ++i) {
      const Frame& frame = specimens[i].frame;
      Eigen::Matrix4d T = Eigen::Matrix4d::Identity();
      T.topLeftCorner<3, 3>() = frame.pose.transpose() / frame.scale;
      T.topRightCorner<3, 1>() = frame.to_common(Point::Zero());
      table.text(names_[i]);
      for (const double entry : T.reshaped<Eigen::RowMajor>()) table.number(entry);
      table.end_row();
    }
    table.save(folder_ / "transforms.csv");
  }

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
  ShapeExchange(comm, first_indices(comm.is_root() ? std::ssize(specimens) : 0)).fetch(specimens);
  if (comm.is_root()) exporter.write_collection(std::move(specimens));
}

}  // namespace morphvq
