#pragma once
#include <cstdint>
#include <vector>

#include "kernels/network_kernels.hpp"
#include "morphvq/hsn/settings.hpp"
#include "morphvq/mesh/tangent_frames.hpp"
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// The host's copy of a kernels::Transport.
struct TransportLists {
  Indices starts;
  std::vector<kernels::TransportLink> links;

  static void fields(auto& self, auto&& visit) {
    visit("starts", self.starts);
    visit("links", self.links);
  }
};

/// One level of the U: the host's copy of a kernels::Neighbourhoods, at 8 bytes an edge, and the
/// ties to the next coarser level, which the coarsest leaves empty.
struct GraphLevel {
  Indices starts;
  std::vector<std::uint32_t> links;
  std::vector<std::uint32_t> angles;
  Vector areas;
  Vector inverse_disc_areas;
  /// For each point of the next level, the points here that are nearest to it, and the reverse.
  TransportLists children;
  TransportLists parents;

  [[nodiscard]] int point_count() const { return static_cast<int>(areas.size()); }

  static void fields(auto& self, auto&& visit) {
    visit("starts", self.starts);
    visit("links", self.links);
    visit("angles", self.angles);
    visit("areas", self.areas);
    visit("inverse_disc_areas", self.inverse_disc_areas);
    visit("children", self.children);
    visit("parents", self.parents);
  }
};

/// The levels of a connected mesh of unit area. Each level's points are a prefix of `samples`, the
/// vertices in farthest point order.
[[nodiscard]] std::vector<GraphLevel> surface_graph(const TriangleMesh& mesh,
                                                    const TangentFrames& frames,
                                                    const Indices& samples,
                                                    const NetworkSettings& settings);

}  // namespace morphvq
