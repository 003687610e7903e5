#include <array>

#include "input_file.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/io/mesh_reader.hpp"

// The first byte chooses the format.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::array extensions{".ply", ".stl", ".obj", ".off", ".vtk", ".vtp"};
  if (size == 0) return 0;
  try {
    const morphvq::TriangleMesh mesh = morphvq::read_mesh(
        morphvq::fuzzed_file(data + 1, size - 1, extensions[data[0] % extensions.size()]));
    if (mesh.faces.size() == 0) std::abort();
    for (morphvq::Index corner = 0; corner < mesh.faces.size(); ++corner) {
      const int vertex = mesh.faces.data()[corner];
      if (vertex < 0 || vertex >= mesh.vertices.rows()) std::abort();
    }
  } catch (const morphvq::InputError&) {
    // Refusing an input is allowed; any other exception is a fault.
  }
  return 0;
}
