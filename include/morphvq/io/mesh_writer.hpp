#pragma once
#include <filesystem>

#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// Binary PLY with single-precision coordinates, which every viewer reads. Atomic.
void write_ply(const std::filesystem::path& file, const TriangleMesh& mesh);

}  // namespace morphvq
