#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "mesh_builder.hpp"

// What VTK's legacy and XML files share. Everything throws MeshFault.
namespace morphvq {

/// An array of any of VTK's types.
using VtkNumbers = std::vector<double>;

/// Cell i has the corners from ends[i − 1], or from 0, up to ends[i].
struct VtkCells {
  VtkNumbers ends;
  VtkNumbers corners;
};

/// VTK's own numbers for the types of cell that make a surface. Lower ones are points and lines.
enum VtkCellType { vtk_triangle = 5, vtk_strip, vtk_polygon, vtk_pixel, vtk_quad };

/// x, y and z of each point in turn.
void add_vtk_points(const VtkNumbers& coordinates, MeshBuilder& mesh);

/// `types` has one entry a cell, or one for all. Corners count from the vertex `first`, and must
/// have been added.
void add_vtk_cells(const VtkCells& cells, const VtkNumbers& types, std::int64_t first,
                   MeshBuilder& mesh);

}  // namespace morphvq
