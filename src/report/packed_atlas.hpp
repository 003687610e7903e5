#pragma once
#include "morphvq/study/atlas.hpp"
#include "packed_array.hpp"

namespace morphvq {

struct PackedModes {
  std::string kind;
  std::vector<PackedArray> displacements;

  static void fields(auto& self, auto&& visit) {
    visit("kind", self.kind);
    visit("displacements", self.displacements);
  }
};

struct PackedHeatMap {
  std::string name;
  std::string title;
  std::string caption;
  bool is_signed = false;
  PackedArray values;
  PackedArray p_values;  ///< Without rows if nothing is tested.
  float least_p = 1;     ///< Over all vertices, kept or not.

  static void fields(auto& self, auto&& visit) {
    visit("name", self.name);
    visit("title", self.title);
    visit("caption", self.caption);
    visit("signed", self.is_signed);
    visit("values", self.values);
    visit("pValues", self.p_values);
    visit("leastP", self.least_p);
  }
};

/// An Atlas, on fewer vertices if it has many groups and heat maps.
struct PackedAtlas {
  PackedArray positions;
  PackedArray faces;
  std::vector<PackedArray> group_displacements;  ///< From the mean to each group's mean.
  std::vector<PackedModes> modes;
  std::vector<PackedHeatMap> heat_maps;

  static void fields(auto& self, auto&& visit) {
    visit("positions", self.positions);
    visit("faces", self.faces);
    visit("groupDisplacements", self.group_displacements);
    visit("modes", self.modes);
    visit("heatMaps", self.heat_maps);
  }
};

[[nodiscard]] PackedAtlas pack_atlas(const Atlas& atlas);

}  // namespace morphvq
