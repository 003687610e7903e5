#pragma once
#include "morphvq/hsn/settings.hpp"
#include "morphvq/hsn/surface_graph.hpp"
#include "morphvq/maps/surface_fields.hpp"

namespace morphvq {

/// All that the network and its losses know of a shape, on the points of the finest level.
struct TrainingShape {
  std::vector<GraphLevel> levels;
  /// (points, input_channels()).
  Matrix inputs;
  /// Λ: (map size), Φ: (points, map size), and the area-weighted least-squares fit to Φ:
  /// (map size, points), which is Φᵀ A when the points are all the vertices.
  Vector values;
  Matrix basis;
  Matrix projector;
  /// (points, 3): positions on the limit shape. The caller fills it if the teacher loss is used.
  Matrix latent;

  [[nodiscard]] int point_count() const { return static_cast<int>(inputs.rows()); }

  static void fields(auto& self, auto&& visit) {
    visit("levels", self.levels);
    visit("inputs", self.inputs);
    visit("values", self.values);
    visit("basis", self.basis);
    visit("projector", self.projector);
    visit("latent", self.latent);
  }
};

/// A constant, and either the position or the normal and four measures of curvature.
[[nodiscard]] inline int input_channels(const NetworkSettings& settings) {
  return settings.local_inputs ? 8 : 4;
}

/// The mesh is connected, aligned, centred and of unit area. `samples` are its vertices in farthest
/// point order, and the network's points are the first point_count() of them. Any thread may call.
/// Throws InputError if the basis or the mesh is too small for the map size.
[[nodiscard]] TrainingShape make_training_shape(const TriangleMesh& mesh,
                                                const SurfaceFields& fields, const Indices& samples,
                                                const NetworkSettings& settings);

}  // namespace morphvq
