#pragma once
#include "morphvq/analysis/landmark_placement.hpp"
#include "morphvq/io/semilandmarks.hpp"

namespace morphvq {

/// The most landmarks among which any may slide or be estimated: the work grows with their cube.
inline constexpr int max_sliding_landmarks = 3000;

/// Generalised Procrustes coordinates, one row a set, of the labels 0 … `label_count` − 1, each of
/// which some set has. The sets and their meshes are in one frame, at unit area.
///
/// In each of a few rounds, every set is relaxed to the least bending energy against the mean of
/// the reference rows. Missing points move freely, which gives their thin-plate-spline estimates.
/// Semilandmarks move along their tangents, and return to their curves and to the mesh. Collective.
[[nodiscard]] MatrixD slid_procrustes_coordinates(const Communicator& comm,
                                                  const std::vector<PlacedLandmarks>& sets,
                                                  int label_count, const Semilandmarks& sliders,
                                                  const Indices& reference_rows,
                                                  const MeshSource& mesh_of);

}  // namespace morphvq
