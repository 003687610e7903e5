#pragma once
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "morphvq/mesh/triangle_mesh.hpp"

// Meshes for other programs: in single precision, which every viewer reads, and tagged as LPS for
// 3D Slicer. Each file is written atomically.
namespace morphvq {

/// Red, green and blue for each vertex.
using Colours = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, 3, Eigen::RowMajor>;

/// A value at each vertex.
struct VertexScalars {
  std::string name;  ///< Letters, digits and underscores.
  Vector values;
};

/// Binary PLY, with colours if there are any.
void write_ply(const std::filesystem::path& file, const TriangleMesh& mesh,
               const Colours& colours = {});

/// VTK's XML PolyData. Viewers show the first of the scalars, of which there is at least one.
/// Throws std::domain_error for a number that is not finite.
void write_vtp(const std::filesystem::path& file, const TriangleMesh& mesh,
               const std::vector<VertexScalars>& scalars);

}  // namespace morphvq
