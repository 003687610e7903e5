#pragma once
#include "kernels/device.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/study/study.hpp"

namespace morphvq {

/// One triangulation laid over every specimen, so that equal vertex numbers correspond.
struct CommonMesh {
  /// The triangulation on the central specimen, from which it was made.
  TriangleMesh central;
  /// Φ Y at its vertices: (vertices, m).
  Matrix latent_functions;
  /// (vertices, 3) for this rank's studied and reference specimens: centred, of one centroid size,
  /// and turned onto the Procrustes mean of Study::reference.
  ShapeTable<Matrix> vertices;

  /// Σ weights[i] · vertices[specimens[i]]. Collective.
  [[nodiscard]] Points combine(const Communicator& comm, const Indices& specimens,
                               const VectorD& weights) const;
  /// Collective.
  [[nodiscard]] Points mean(const Communicator& comm, const Indices& specimens) const;
  /// The mean, smoothed wherever the maps have folded it. Collective.
  [[nodiscard]] TriangleMesh mean_shape(const Communicator& comm, const Indices& specimens) const;
};

/// Collective.
[[nodiscard]] CommonMesh common_mesh(const Communicator& comm, kernels::Device& device,
                                     const Store& analysis, const Study& study);

/// Those of the specimens that this rank owns.
[[nodiscard]] Indices owned_among(const Communicator& comm, Indices specimens);

/// The studied specimens of each of Study::groups.
[[nodiscard]] std::vector<Indices> members_of_groups(const Study& study);

}  // namespace morphvq
