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

}  // namespace morphvq
