#pragma once
#include <string>
#include <vector>

#include "morphvq/hsn/training.hpp"
#include "morphvq/pipeline/job.hpp"
#include "morphvq/quality/verdict.hpp"

// The stages of `morphvq run`, in order. Each is collective. Whole surfaces and bases stay in
// checkpoints, and samples in the memory of the rank that owns the shape. stage_plan.cpp lists what
// each stage reads and makes, which is all that resuming needs.
namespace morphvq {

struct PreparedSurface {
  Frame frame;        ///< Without a pose as yet.
  TriangleMesh mesh;  ///< Centred and of unit area, its vertices in farthest point order.
  SpecimenSummary summary;

  static void fields(auto& self, auto&& visit) {
    visit("frame", self.frame);
    visit("mesh", self.mesh);
    visit("summary", self.summary);
  }
};

/// What the stages hand on. Tables hold this rank's shapes; the rest is the same on all ranks.
struct RunState {
  ShapeTable<SurfaceFields> samples;
  ShapeTable<SpecimenSummary> summaries;  ///< Of all shapes.
  std::vector<std::string> same_surface;  ///< For each shape, the first name among its duplicates.
  Indices posed_alone;  ///< By guides or by a search: aligning them again would undo that.
  Matrix signatures;  ///< A short row for each shape, whatever its pose: for finding similar ones.
  Alignment alignment;
  ScreeningLimits limits;
  ShapeTable<Deformation> deformations;
  TrainedNetwork network;
  /// From the common frame into the one that the network was trained in. It may mirror.
  Eigen::Matrix3d network_turn = Eigen::Matrix3d::Identity();
  /// Coefficients in each shape's eigenbasis: of the matching descriptors if the run is anchored,
  /// and otherwise of those that the map layer takes.
  ShapeTable<Matrix> descriptors;
  LimitShape limit_shape;
  ShapeTable<SpecimenMaps> maps;
  MapCoverage coverage;
  Indices panel_specimens;
  std::vector<PanelMember> panel;
  Matrix dense_sites;  ///< The places on the limit shape that the dense variables follow.
};

/// A specimen's results, on their way from its owner into analysis.h5.
struct FittedSpecimen {
  Matrix descriptors;
  Matrix embedding;
  SpecimenVariables variables;
  SpecimenMaps maps;

  static void fields(auto& self, auto&& visit) {
    visit("descriptors", self.descriptors);
    visit("embedding", self.embedding);
    visit("variables", self.variables);
    visit("maps", self.maps);
  }
};

/// What repair kept of the file's mesh.
[[nodiscard]] Checkpoint<TriangleMesh> original_checkpoint(const Job& job, int shape);
[[nodiscard]] Checkpoint<PreparedSurface> surface_checkpoint(const Job& job, int shape);
[[nodiscard]] Checkpoint<Eigenbasis> basis_checkpoint(const Job& job, int shape);
[[nodiscard]] Checkpoint<SpecimenMaps> maps_checkpoint(const Job& job, int shape);
[[nodiscard]] Checkpoint<FittedSpecimen> fit_checkpoint(const Job& job, int shape);

/// Applies an orthogonal map. The mesh faces outward even if that mirrors it.
void turn_mesh(TriangleMesh& mesh, const Eigen::Matrix3d& turn);
/// The prepared surface in the common frame.
[[nodiscard]] PreparedSurface load_posed_surface(const Job& job, const RunState& state, int shape);
/// The fields of all vertices of that mesh, with descriptors once they are learned.
[[nodiscard]] SurfaceFields load_fields(const Job& job, const RunState& state, int shape,
                                        const TriangleMesh& mesh);

/// A shape's entry of RunState::descriptors, from the trained network.
[[nodiscard]] Matrix describe_shape(const Job& job, const RunState& state, int shape);

void prepare_stage(const Job& job, RunState& state, const Progress& progress);
void eigenbasis_stage(const Job& job, RunState& state, const Progress& progress);
void align_stage(const Job& job, RunState& state, const Progress& progress);
void screen_stage(const Job& job, RunState& state, const Progress& progress);
void register_stage(const Job& job, RunState& state, const Progress& progress);
void learn_stage(const Job& job, RunState& state, const Progress& progress);
/// The registration again from the start, with the learned descriptors among its features.
void reregister_stage(const Job& job, RunState& state, const Progress& progress);
void zoomout_stage(const Job& job, RunState& state, const Progress& progress);
void fit_stage(const Job& job, RunState& state, const Progress& progress);
/// Principal components, and analysis.h5, in the order of the folder's input.
void write_analysis(const Job& job, const RunState& state, const std::filesystem::path& folder,
                    const Progress& progress);
/// specimens.csv, scores/ and settings.toml, from the analysis.h5 in `run`.
void write_tables(const Job& job, const std::filesystem::path& run,
                  const std::filesystem::path& output);

}  // namespace morphvq
