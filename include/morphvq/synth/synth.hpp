#pragma once
#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "morphvq/io/landmarks.hpp"
#include "morphvq/mesh/triangle_mesh.hpp"
#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

inline constexpr int max_synth_count = 1'000'000;
inline constexpr int min_synth_vertices = 200;
inline constexpr int max_synth_vertices = 2'000'000;

/// Ankle bones, and then the cases that are hard in one way each: limb bones with smooth shafts,
/// thin plates, near spheres, tali of six species, and tali of which every fourth is broken.
inline constexpr std::array<std::string_view, 6> synth_families{"talus", "long",    "sheet",
                                                                "round", "diverse", "chipped"};

struct SynthSettings {
  int count = 24;
  std::uint64_t seed = 0;
  /// About how many a bone has: each draws its own number within 15% of this.
  int vertices = 5000;
  std::string_view family = "talus";  ///< One of synth_families.

  /// Throws InputError if a setting is out of range.
  void check() const;
};

/// The planted local difference: bones of this group alone have a bump around this landmark.
inline constexpr std::string_view planted_group = "gamma";
inline constexpr std::string_view planted_landmark = "bump_site";

/// A bone in its own triangulation, pose, units and side.
struct SyntheticBone {
  std::string name;
  /// Closed, of genus 0 and oriented outwards.
  TriangleMesh mesh;
  /// The same homologous points on every bone, each on a face of the mesh, but for any that
  /// broke off.
  LandmarkSet landmarks;
  /// In turn alpha, beta (more slender) and gamma (as alpha, with the bump); in the
  /// diverse family, species_1 to species_6.
  std::string group;
  bool left = false;
  /// Millimetres per file unit.
  double scale = 1;
  /// The share of its surface that broke off.
  double lost = 0;
};

/// bone_0001 for index 0.
[[nodiscard]] std::string synthetic_name(int index);

/// The bone follows from the family, the seed and the index; `vertices` changes its triangulation
/// only, and `count` nothing.
[[nodiscard]] SyntheticBone synthetic_bone(const SynthSettings& settings, int index);

/// Writes meshes/NAME.ply, groups.csv (specimen, group, side, scale and, if chipped, lost) and
/// landmarks.csv into `folder`. An earlier synthetic collection there is replaced; any other mesh
/// or table in the way is an InputError, on every rank and before anything is changed. Collective.
void write_synthetic_collection(const Communicator& comm, const SynthSettings& settings,
                                const std::filesystem::path& folder);

}  // namespace morphvq
