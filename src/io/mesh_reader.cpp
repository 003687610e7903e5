#include "morphvq/io/mesh_reader.hpp"

#include <fmt/core.h>

#include "mesh_formats.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "text.hpp"

namespace morphvq {
namespace {

using MeshParser = TriangleMesh (*)(std::string_view);

MeshParser parser_for(const std::filesystem::path& file) {
  const std::string extension = lower_case_extension(file);
  if (extension == ".ply") return parse_ply;
  if (extension == ".stl") return parse_stl;
  if (extension == ".obj") return parse_obj;
  if (extension == ".off") return parse_off;
  return nullptr;
}

/// The part of a file in which Slicer looks for its tag.
std::string_view tagged_part(std::string_view bytes, std::string_view extension) {
  if (extension == ".ply") return bytes.substr(0, bytes.find("end_header"));
  if (extension == ".stl") return bytes.substr(0, 256);
  return bytes.substr(0, bytes.find("\nv"));
}

}  // namespace

bool is_mesh_file(const std::filesystem::path& file) { return parser_for(file) != nullptr; }

TriangleMesh read_mesh(const std::filesystem::path& file) {
  try {
    const MeshParser parse = parser_for(file);
    if (parse == nullptr) throw MeshFault::unknown_format();
    const std::string bytes = read_bytes(file);
    if (bytes.empty()) throw MeshFault("the file is empty", "Copy or export it again.");
    if (bytes.starts_with("version https://git-lfs")) {
      throw MeshFault("this is a Git LFS pointer, not the mesh", "Fetch it with `git lfs pull`.");
    }
    return parse(bytes);
  } catch (const MeshFault& fault) {
    throw InputError(fmt::format("{}: {}", file.string(), fault.what()));
  }
}

MeshSpace read_mesh_space(const std::filesystem::path& file) {
  const std::string bytes = read_bytes(file);
  const std::string_view part = tagged_part(bytes, lower_case_extension(file));
  if (part.find("SPACE=RAS") != std::string_view::npos) return MeshSpace::ras;
  return part.find("SPACE=LPS") != std::string_view::npos ? MeshSpace::lps : MeshSpace::none;
}

TriangleMesh read_mesh_in_lps(const std::filesystem::path& file) {
  TriangleMesh mesh = read_mesh(file);
  if (read_mesh_space(file) == MeshSpace::ras) mesh.vertices.leftCols(2) *= -1;
  return mesh;
}

}  // namespace morphvq
