#pragma once
#include "morphvq/parallel/communicator.hpp"
#include "morphvq/report/report.hpp"
#include "packed_array.hpp"

namespace morphvq {

/// A specimen's own surface, coarsened, in the common frame.
struct PackedSpecimen {
  PackedArray positions;
  PackedArray faces;
  /// Where each vertex lies on a typical specimen, in the axes of the first view. Corresponding
  /// points of two specimens have the same place, and so the same colour.
  PackedArray places;

  static void fields(auto& self, auto&& visit) {
    visit("positions", self.positions);
    visit("faces", self.faces);
    visit("places", self.places);
  }
};

/// How the page first shows every bone: its longest axis across, and its shortest towards the eye.
struct FirstView {
  std::vector<double> rotation;  ///< 3 × 3 by rows; view = common · rotation, for points as rows.
  std::vector<double> extents;   ///< A typical specimen's reach from the origin along each axis.
  double radius = 0;             ///< And in any direction.

  static void fields(auto& self, auto&& visit) {
    visit("rotation", self.rotation);
    visit("extents", self.extents);
    visit("radius", self.radius);
  }
};

struct PackedSpecimens {
  FirstView view;
  Indices worst_first;  ///< The flagged specimens and then the rest, each by falling misfit.
  std::vector<PackedSpecimen> meshes;
};

/// The more specimens there are, the coarser their meshes. Collective; the root's is whole.
[[nodiscard]] PackedSpecimens pack_specimens(const Communicator& comm, const Store& analysis,
                                             const Study& study);

/// The new specimens, their nearest members and the member that fits best. Other meshes are empty,
/// and `worst_first` leaves them out and lists the new specimens first.
[[nodiscard]] PackedSpecimens pack_projection(const Store& analysis, const Projection& projection,
                                              const NewSurfaceSource& surface_of);

}  // namespace morphvq
