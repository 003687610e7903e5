#pragma once
#include <functional>
#include <string>
#include <vector>

#include "morphvq/analysis/records.hpp"
#include "morphvq/io/landmarks.hpp"
#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

/// Points that are known to lie on one specimen.
struct PlacedLandmarks {
  int specimen = 0;
  Indices labels;  ///< Positions among the collection's labels, rising.
  Points points;   ///< One row for each.

  static void fields(auto& self, auto&& visit) {
    visit("specimen", self.specimen);
    visit("labels", self.labels);
    visit("points", self.points);
  }
};

/// The positions, in each of two rising lists, of the labels that both have.
[[nodiscard]] std::pair<Indices, Indices> shared_rows(const Indices& first, const Indices& second);

/// Gives a specimen's mesh, on any thread.
using MeshSource = std::function<TriangleMesh(int specimen)>;

/// The remeshed surfaces of an analysis, each in the frame and units of its file.
[[nodiscard]] MeshSource stored_meshes(const Store& analysis);

struct Placement {
  /// By rising specimen, in the frame and units of the meshes.
  std::vector<PlacedLandmarks> sets;
  /// The names that belong to no specimen.
  std::vector<std::string> strangers;
};

/// Finds each set's specimen, and checks that it lies on that mesh: every point within 0.05 √area
/// and half of them within 0.02. Otherwise throws SharedInputError, with the cause if one of the
/// usual mistakes explains it. Points that fit only in millimetres, by the unit that their file
/// declares, are converted. Collective.
[[nodiscard]] Placement place_landmarks(const Communicator& comm,
                                        const LandmarkCollection& collection,
                                        const std::vector<std::string>& names,
                                        const MeshSource& mesh_of);

}  // namespace morphvq
