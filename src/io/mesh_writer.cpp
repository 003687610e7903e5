#include "morphvq/io/mesh_writer.hpp"

#include <fmt/core.h>

#include <bit>

#include "morphvq/io/atomic_file.hpp"

namespace morphvq {

void write_ply(const std::filesystem::path& file, const TriangleMesh& mesh) {
  std::string bytes = fmt::format(
      "ply\nformat binary_{}_endian 1.0\n"
      "element vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
      "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
      std::endian::native == std::endian::little ? "little" : "big", mesh.vertices.rows(),
      mesh.faces.rows());
  const auto append = [&](const auto& values) {
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values(0)));
  };
  append(Matrix(mesh.vertices.cast<float>()));
  for (Index face = 0; face < mesh.faces.rows(); ++face) {
    bytes.push_back(3);
    append(mesh.faces.row(face));
  }
  write_text(file, bytes);
}

}  // namespace morphvq
