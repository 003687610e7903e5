#pragma once
#include <stdexcept>
#include <string>
#include <string_view>

#include "morphvq/mesh/triangle_mesh.hpp"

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
  [[nodiscard]] static MeshFault unknown_format() {
    return MeshFault("only PLY, STL, OBJ and OFF meshes can be read",
                     "Convert the file, in MeshLab or 3D Slicer for example, or leave it out.");
  }
};

/// Each takes the whole of a file, and throws MeshFault.
[[nodiscard]] TriangleMesh parse_ply(std::string_view bytes);
[[nodiscard]] TriangleMesh parse_stl(std::string_view bytes);
[[nodiscard]] TriangleMesh parse_obj(std::string_view bytes);
[[nodiscard]] TriangleMesh parse_off(std::string_view bytes);

}  // namespace morphvq
