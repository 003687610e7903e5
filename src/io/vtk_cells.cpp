#include "vtk_cells.hpp"

#include <fmt/core.h>

#include "binary_number.hpp"

namespace morphvq {
namespace {

void add_vtk_cell(std::int64_t type, std::span<const std::int64_t> corners, MeshBuilder& mesh) {
  if (type > vtk_quad) {
    throw MeshFault(fmt::format("it has volume or curved cells (VTK type {})", type),
                    "Save its surface instead (ParaView: Extract Surface).");
  }
  if (type == vtk_strip || type == vtk_pixel) {
    mesh.add_strips(corners);
  } else if (type >= vtk_triangle && !corners.empty()) {
    mesh.add_polygon(corners);
  }
}

}  // namespace

void add_vtk_points(const VtkNumbers& coordinates, MeshBuilder& mesh) {
  for (std::size_t i = 0; i + 2 < coordinates.size(); i += 3) {
    mesh.add_vertex({coordinates[i], coordinates[i + 1], coordinates[i + 2]});
  }
}

void add_vtk_cells(const VtkCells& cells, const VtkNumbers& types, std::int64_t first,
                   MeshBuilder& mesh) {
  const std::int64_t points = std::ssize(mesh.vertices()) - first;
  std::vector<std::int64_t> corners;
  std::int64_t next = 0;
  for (std::size_t cell = 0; cell < cells.ends.size(); ++cell) {
    const std::int64_t end = count_or_index(cells.ends[cell]);
    if (end < next || end > std::ssize(cells.corners)) {
      throw MeshFault(fmt::format("the offset of cell {} is out of order or range", cell));
    }
    for (corners.clear(); next < end; ++next) {
      const std::int64_t corner = count_or_index(cells.corners[next]);
      check_corner(corner, points);
      corners.push_back(first + corner);
    }
    add_vtk_cell(count_or_index(types[types.size() == 1 ? 0 : cell]), corners, mesh);
  }
  if (next < std::ssize(cells.corners)) throw MeshFault("it lists corners that are in no cell");
}

}  // namespace morphvq
