#pragma once
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "morphvq/io/landmarks.hpp"
#include "morphvq/mesh/triangle_mesh.hpp"
#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

inline constexpr int min_synth_vertices = 200;
inline constexpr int max_synth_vertices = 2'000'000;

struct SynthSettings {
  int count = 24;
  std::uint64_t seed = 0;
  /// About how many a bone has: each draws its own number within 15% of this.
  int vertices = 5000;
};

/// The planted local difference: bones of this group alone have a bump around this landmark.
inline constexpr std::string_view planted_group = "gamma";
inline constexpr std::string_view planted_landmark = "bump_site";

/// An ankle bone in its own triangulation, pose, units and side.
struct SyntheticBone {
  std::string name;
  /// Closed, of genus 0 and oriented outwards.
  TriangleMesh mesh;
  /// The same homologous points on every bone, each on a face of the mesh.
  LandmarkSet landmarks;
  /// alpha, beta and gamma in turn.
  std::string group;
  bool left = false;
  /// Millimetres per file unit.
  double scale = 1;
};

/// The bone follows from the seed and the index; `vertices` changes its triangulation only, and
/// `count` nothing. Throws InputError if `vertices` is out of range.
[[nodiscard]] SyntheticBone synthetic_bone(const SynthSettings& settings, int index);

/// Writes meshes/NAME.ply, groups.csv (specimen, group, side, scale) and landmarks.csv into
/// `folder`. An earlier synthetic collection there is replaced; any other mesh or table in the way
/// is an InputError, on every rank and before anything is changed. Collective.
void write_synthetic_collection(const Communicator& comm, const SynthSettings& settings,
                                const std::filesystem::path& folder);

}  // namespace morphvq
