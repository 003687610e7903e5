#pragma once
#include <filesystem>
#include <string>
#include <vector>

namespace morphvq {

inline constexpr std::size_t max_specimens = 20'000;

struct MeshFiles {
  /// Sorted by specimen name, which is the file's stem.
  std::vector<std::filesystem::path> files;
  /// One message for each fault in the inputs.
  std::vector<std::string> problems;
};

/// Each input is a mesh or a folder of them; subfolders, hidden and unrelated files are passed
/// over. A missing input, a folder without meshes, a mesh format that cannot be read and two
/// specimens of one name are problems. So are too many specimens, and then none is returned. No
/// file is opened.
[[nodiscard]] MeshFiles find_meshes(const std::vector<std::filesystem::path>& inputs);

}  // namespace morphvq
