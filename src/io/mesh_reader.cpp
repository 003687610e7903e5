#include "morphvq/io/mesh_reader.hpp"

#include <fmt/core.h>

#include <array>
#include <fstream>

#include "mesh_formats.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

using MeshParser = TaggedMesh (*)(std::string_view);

MeshParser parser_for(const std::filesystem::path& file) {
  const std::string extension = lower_case_extension(file);
  if (extension == ".ply") return parse_ply;
  if (extension == ".stl") return parse_stl;
  if (extension == ".obj") return parse_obj;
  if (extension == ".off") return parse_off;
  if (extension == ".vtk") return parse_vtk;
  if (extension == ".vtp") return parse_vtp;
  return nullptr;
}

/// Counts come first, so a mesh over the limits is refused before its gigabytes are loaded.
void check_opening(MeshParser parse, const std::filesystem::path& file) {
  std::error_code unreadable;  // Left for read_bytes() to report.
  if (!std::filesystem::is_regular_file(file, unreadable)) return;
  std::array<char, 8192> opening{};
  if (!std::ifstream(file, std::ios::binary).read(opening.data(), opening.size())) return;
  try {
    static_cast<void>(parse({opening.data(), opening.size()}));
  } catch (const MeshTooLarge&) {
    throw;
  } catch (const MeshFault&) {
    // Any other fault may be that of the missing rest.
  }
}

}  // namespace

bool is_mesh_file(const std::filesystem::path& file) { return parser_for(file) != nullptr; }

TaggedMesh read_tagged_mesh(const std::filesystem::path& file) {
  try {
    const MeshParser parse = parser_for(file);
    if (parse == nullptr) throw MeshFault::unknown_format();
    check_opening(parse, file);
    const std::string bytes = read_bytes(file);
    if (bytes.empty()) throw MeshFault("the file is empty", "Copy or export it again.");
    if (bytes.starts_with("version https://git-lfs")) {
      throw MeshFault("this is a Git LFS pointer, not the mesh", "Fetch it with `git lfs pull`.");
    }
    return parse(bytes);
  } catch (const MeshFault& fault) {
    throw InputError(fmt::format("{}: {}", file.string(), fault.what()));
  } catch (const std::bad_alloc&) {
    throw InputError(fmt::format(
        "{}: there is not enough memory to read it. Decimate it, or ask for more memory or fewer "
        "threads.",
        file.string()));
  }
}

TriangleMesh read_mesh(const std::filesystem::path& file) { return read_tagged_mesh(file).mesh; }

TriangleMesh read_mesh_in_lps(const std::filesystem::path& file) {
  TaggedMesh tagged = read_tagged_mesh(file);
  if (tagged.space == MeshSpace::ras) tagged.mesh.vertices.leftCols(2) *= -1;
  return std::move(tagged.mesh);
}

}  // namespace morphvq
