#pragma once
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

struct MeshCensus {
  /// As read, before repair. Zero if the file could not be read.
  int vertices = 0;
  int faces = 0;
  MeshSpace space = MeshSpace::none;
  /// As RepairedMesh has them.
  int pieces = 0;
  int holes = 0;
  int openings = 0;
  int handles = 0;
  double size = 0;  ///< √area of the repaired surface, in the file's units.
};

struct InspectedMesh {
  std::string file;
  /// Why the file is of no use; empty if it is of use.
  std::string problem;
  MeshCensus census;
  /// Whether it is the mirror image of most others. Nothing if the shapes do not tell.
  std::optional<bool> mirrored;
  std::vector<std::string> repairs;
  /// How it stands out: broken, open, of another size or side, or a duplicate.
  std::vector<std::string> warnings;

  static void fields(auto& self, auto&& visit) {
    visit("file", self.file);
    visit("problem", self.problem);
    visit("census", self.census);
    visit("mirrored", self.mirrored);
    visit("repairs", self.repairs);
    visit("warnings", self.warnings);
  }
};

struct Inspection {
  std::vector<InspectedMesh> meshes;  ///< By specimen name.
  /// What is true of the collection as a whole.
  std::vector<std::string> remarks;
  /// All that would stop a run, the meshes' own problems included.
  std::vector<std::string> problems;
};

/// Reads and repairs each mesh on its owner, and compares it with a few others. Bad input is
/// reported, not thrown. Collective, and the same on every rank.
[[nodiscard]] Inspection inspect_collection(const Communicator& comm,
                                            const std::vector<std::filesystem::path>& inputs,
                                            const std::optional<std::filesystem::path>& groups);

}  // namespace morphvq
