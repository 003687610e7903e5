#include "packed_atlas.hpp"

#include <algorithm>

#include "coarse_mesh.hpp"
#include "morphvq/mesh/sampling.hpp"

namespace morphvq {
namespace {

constexpr double position_step = 1.0 / 8192;  // Of √area.
constexpr int displacement_levels = 255;
constexpr int heat_levels = 1023;
constexpr double p_value_step = 1e-6;

/// As many as let all the fields share three million values, within limits.
int atlas_vertices(const Atlas& atlas) {
  std::size_t fields = 3 * (1 + atlas.group_means.size()) + 2 * atlas.heat_maps.size();
  for (const ShapeModes& modes : atlas.modes) fields += 3 * modes.displacements.size();
  return std::clamp(static_cast<int>(3'000'000 / fields), 1000, 16'000);
}

PackedHeatMap pack_heat_map(const HeatMap& map, const Indices& vertices) {
  const Indices tested = map.p_values.size() > 0 ? vertices : Indices{};
  return {map.file_stem,
          map.title,
          map.caption,
          map.is_signed,
          pack_in_levels(map.values(vertices).cast<double>(), heat_levels),
          pack_array(map.p_values(tested).cast<double>(), p_value_step),
          tested.empty() ? 1 : map.p_values.minCoeff()};
}

}  // namespace

PackedAtlas pack_atlas(const Atlas& atlas) {
  const auto [vertices, faces] =
      coarsen(atlas.mean, farthest_points(atlas.mean.vertices, atlas_vertices(atlas)));
  const MatrixD mean = atlas.mean.vertices(vertices, Eigen::all);
  PackedAtlas packed;
  packed.positions = pack_array(mean, position_step);
  packed.faces = pack_array(faces.cast<double>(), 1);
  for (const Points& group_mean : atlas.group_means) {
    packed.group_displacements.push_back(
        pack_in_levels(group_mean(vertices, Eigen::all) - mean, displacement_levels));
  }
  for (const ShapeModes& modes : atlas.modes) {
    packed.modes.push_back({modes.kind, {}});
    for (const Matrix& displacement : modes.displacements) {
      packed.modes.back().displacements.push_back(
          pack_in_levels(displacement(vertices, Eigen::all).cast<double>(), displacement_levels));
    }
  }
  for (const HeatMap& map : atlas.heat_maps)
    packed.heat_maps.push_back(pack_heat_map(map, vertices));
  return packed;
}

}  // namespace morphvq
