#pragma once
#include <stdexcept>
#include <string>
#include <string_view>

#include "morphvq/io/mesh_reader.hpp"

namespace morphvq {

/// What is wrong with a mesh and what to do about it. read_mesh() adds the file's name.
class MeshFault : public std::runtime_error {
 public:
  explicit MeshFault(const std::string& cause,
                     const std::string& remedy = "Export the mesh again, as PLY if possible.")
      : std::runtime_error(cause + ". " + remedy) {}

  [[nodiscard]] static MeshFault cut_short(const std::string& evidence) {
    return MeshFault("the file is truncated: " + evidence, "Copy or export it again.");
  }
  [[nodiscard]] static MeshFault less_than_declared() {
    return cut_short("it holds less than its header declares");
  }
  [[nodiscard]] static MeshFault unknown_format() {
    return MeshFault("only " + std::string(readable_formats) + " meshes can be read",
                     "Convert the file, in MeshLab or 3D Slicer for example, or leave it out.");
  }
};

/// The mesh is, or says that it is, over a limit.
class MeshTooLarge : public MeshFault {
 public:
  using MeshFault::MeshFault;
};

/// Slicer's tag, which may stand anywhere in the text.
[[nodiscard]] inline MeshSpace space_in(std::string_view text) {
  if (text.find("SPACE=LPS") != std::string_view::npos) return MeshSpace::lps;
  return text.find("SPACE=RAS") != std::string_view::npos ? MeshSpace::ras : MeshSpace::none;
}

/// Each takes the whole of a file, and throws MeshFault.
[[nodiscard]] TaggedMesh parse_ply(std::string_view bytes);
[[nodiscard]] TaggedMesh parse_stl(std::string_view bytes);
[[nodiscard]] TaggedMesh parse_obj(std::string_view bytes);
[[nodiscard]] TaggedMesh parse_off(std::string_view bytes);
[[nodiscard]] TaggedMesh parse_vtk(std::string_view bytes);
[[nodiscard]] TaggedMesh parse_vtp(std::string_view bytes);

}  // namespace morphvq
