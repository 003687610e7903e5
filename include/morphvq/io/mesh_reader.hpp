#pragma once
#include <cstddef>
#include <filesystem>
#include <string_view>

#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// The largest mesh that is read.
inline constexpr std::size_t max_mesh_vertices = 100'000'000;
inline constexpr std::size_t max_mesh_faces = 200'000'000;

inline constexpr std::string_view readable_formats = "PLY, STL, OBJ, OFF, VTK or VTP";

/// Whether the name ends in one of those, in any letter case.
[[nodiscard]] bool is_mesh_file(const std::filesystem::path& file);

/// What 3D Slicer's tag SPACE says of a mesh. Slicer takes an untagged one as LPS, and so do we.
enum class MeshSpace { none, lps, ras };

struct TaggedMesh {
  TriangleMesh mesh;
  MeshSpace space = MeshSpace::none;
};

/// The mesh as the file has it, before any repair: there is at least one face and every index is
/// valid, but vertices may be unused or not finite. Polygons become fans, and an STL's identical
/// corners one vertex. Throws InputError, naming the file, the cause and the remedy.
[[nodiscard]] TaggedMesh read_tagged_mesh(const std::filesystem::path& file);
[[nodiscard]] TriangleMesh read_mesh(const std::filesystem::path& file);

/// read_mesh(), with a mesh tagged RAS turned by (x, y, z) → (−x, −y, z). This is what is meant by
/// a specimen's file frame.
[[nodiscard]] TriangleMesh read_mesh_in_lps(const std::filesystem::path& file);

}  // namespace morphvq
