#include <cmath>
#include <cstdint>
#include <cstring>
#include <set>

#include "morphvq/base/error.hpp"
#include "morphvq/mesh/repair.hpp"

namespace morphvq {
namespace {

/// A count of vertices, a power of two for their unit, three floats a vertex, three bytes a face.
TriangleMesh decode_mesh(const std::uint8_t* data, std::size_t size) {
  const std::size_t faces_start = size < 2 ? 2 : 2 + 3 * sizeof(float) * data[0];
  if (size < faces_start || data[0] == 0) return {};
  TriangleMesh mesh{Points(data[0], 3), Faces((size - faces_start) / 3, 3)};
  for (Index i = 0; i < mesh.vertices.size(); ++i) {
    float value = 0;
    std::memcpy(&value, data + 2 + i * sizeof(float), sizeof(float));
    mesh.vertices.data()[i] = std::ldexp(static_cast<double>(value), 4 * (data[1] - 128));
  }
  for (Index i = 0; i < mesh.faces.size(); ++i)
    mesh.faces.data()[i] = data[faces_start + i] % data[0];
  return mesh;
}

/// Finite, oriented, and with as many vertices as its topology calls for, so that none is pinched.
bool is_sound(const RepairedMesh& repaired) {
  const TriangleMesh& mesh = repaired.mesh;
  std::set<std::pair<int, int>> halfedges;
  for (Index h = 0; h < mesh.faces.size(); ++h) {
    const int from = mesh.faces(h / 3, h % 3);
    const int to = mesh.faces(h / 3, (h + 1) % 3);
    if (from == to || !halfedges.emplace(from, to).second) return false;
  }
  Index edges = 0;
  for (const auto& [from, to] : halfedges)
    edges += from < to || !halfedges.contains({to, from}) ? 1 : 0;
  const Index euler = mesh.vertices.rows() - edges + mesh.faces.rows();
  return mesh.vertices.allFinite() && repaired.dropped_share >= 0 && repaired.dropped_share <= 1 &&
         repaired.handles >= 0 && euler == 2 - 2 * repaired.handles - repaired.openings;
}

}  // namespace
}  // namespace morphvq

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    if (!morphvq::is_sound(morphvq::repair(morphvq::decode_mesh(data, size)))) std::abort();
  } catch (const morphvq::InputError&) {
    // Refusing an input is allowed; any other exception is a fault.
  }
  return 0;
}
