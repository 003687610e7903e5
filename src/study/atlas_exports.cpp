
#include "morphvq/io/colours.hpp"
#include "morphvq/io/file_stems.hpp"
#include "morphvq/io/table.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/study/exports.hpp"

namespace morphvq {
namespace {

void export_means(const Study& study, const Atlas& atlas, const std::filesystem::path& folder) {
  std::vector<std::string> files;
  files.reserve(study.groups.size());
  for (const std::string& group : study.groups) files.push_back("group_" + group);
  files = safe_file_stems(files);
  for (std::string& file : files) file += ".ply";

  write_ply(folder / "mean.ply", atlas.mean);
  parallel_for(study.groups.size(), [&](int group) {
    write_ply(folder / files[group], {atlas.group_means[group], atlas.mean.faces});
  });
  CsvWriter table({"group", "file"});
  for (std::size_t group = 0; group < study.groups.size(); ++group) {
    table.text(study.groups[group]).text(files[group]).end_row();
  }
  table.save(folder / "groups.csv");
}

/// Colour cannot be thresholded later, so what may be chance stays grey.
Colours significant_colours(const HeatMap& map) {
  const float largest = map.values.cwiseAbs().maxCoeff();
  Vector levels = largest > 0 ? Vector(map.values / largest) : map.values;
  for (Index vertex = 0; vertex < map.p_values.size(); ++vertex) {
    if (map.p_values[vertex] > heat_map_level) levels[vertex] = 0;
  }
  return heat_colours(levels);
}

void export_heat_maps(const Atlas& atlas, const std::filesystem::path& folder) {
  parallel_for(atlas.heat_maps.size(), [&](int i) {
    const HeatMap& map = atlas.heat_maps[i];
    write_ply(folder / (map.file_stem + ".ply"), atlas.mean, significant_colours(map));
    std::vector<VertexScalars> scalars{{"value", map.values}};
    if (map.p_values.size() > 0) scalars.push_back({"p_corrected", map.p_values});
    write_vtp(folder / (map.file_stem + ".vtp"), atlas.mean, scalars);
  });
}

}  // namespace

void export_atlas(const Study& study, const Atlas& atlas, const std::filesystem::path& folder) {
  export_means(study, atlas, folder / exports_folder / "means");
  export_heat_maps(atlas, folder / exports_folder / "heat_maps");
}

}  // namespace morphvq
