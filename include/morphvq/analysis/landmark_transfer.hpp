#pragma once
#include <vector>

#include "kernels/device.hpp"
#include "morphvq/analysis/landmark_patch.hpp"
#include "morphvq/analysis/landmark_placement.hpp"

namespace morphvq {

/// One specimen's landmarks on the limit shape. Each table has a row for each label.
struct EmbeddedLandmarks {
  int specimen = 0;
  Indices labels;
  Points points;   ///< As they were placed, in the common frame.
  Points offsets;  ///< From the remeshed surface to the points.
  Matrix embedded;
  /// None until add_relief(), which each rank calls for itself.
  std::vector<LandmarkRelief> reliefs;

  static void fields(auto& self, auto&& visit) {
    visit("specimen", self.specimen);
    visit("labels", self.labels);
    visit("points", self.points);
    visit("offsets", self.offsets);
    visit("embedded", self.embedded);
  }
};

/// All of a stored surface but its original mesh, which may be large.
[[nodiscard]] SpecimenSurface read_remeshed_surface(const Store& analysis, int specimen);

[[nodiscard]] EmbeddedLandmarks embed_landmarks(const PlacedLandmarks& set,
                                                const SpecimenSurface& surface);
/// The same for specimens of an analysis, on every rank. Collective.
[[nodiscard]] std::vector<EmbeddedLandmarks> embed_landmarks(
    const Communicator& comm, const Store& analysis, const std::vector<PlacedLandmarks>& sets);

/// Lets the relief around each landmark refine its estimates, which then take far longer.
void add_relief(EmbeddedLandmarks& marks, const Store& analysis);

/// Where the map alone puts one template's landmarks on another specimen, in the common frame.
struct LandmarkEstimates {
  Points points;  ///< On the remeshed surface.
  /// The expected distance from the true point. It grows with the misfit of the embeddings there,
  /// and with how far the map moves the template's points, as it must between unlike shapes.
  VectorD uncertainties;
};

[[nodiscard]] LandmarkEstimates estimate_landmarks(kernels::Device& device,
                                                   const EmbeddedLandmarks& from,
                                                   const SpecimenSurface& to);

/// In the frame and units of the specimen's file.
struct CarriedLandmarks {
  Indices labels;  ///< All that any template has, rising.
  Points points;   ///< On the faces of the original mesh.
  /// The expected distance from where a person would put each point.
  VectorD uncertainties;

  static void fields(auto& self, auto&& visit) {
    visit("labels", self.labels);
    visit("points", self.points);
    visit("uncertainties", self.uncertainties);
  }
};

/// Combines the templates' estimates robustly, each weighted by its inverse squared uncertainty.
/// The surface need not belong to the analysis, only to be fitted to its limit shape. Thread-safe.
[[nodiscard]] CarriedLandmarks carry_landmarks(kernels::Device& device,
                                               const std::vector<EmbeddedLandmarks>& templates,
                                               const SpecimenSurface& surface);

}  // namespace morphvq
