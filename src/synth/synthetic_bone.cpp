#include <fmt/format.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <cmath>

#include "anatomy.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/synth/synth.hpp"

namespace morphvq {
namespace {

struct SyntheticGroup {
  std::string_view name;
  GroupTraits traits;
};

constexpr std::array<SyntheticGroup, 3> synthetic_groups{
    {{"alpha", {}}, {"beta", {.slenderness = 1}}, {planted_group, {.bump_height = 3}}}};

/// Also gives the bone its group and its loss.
Anatomy draw_anatomy(const SynthSettings& settings, int index, SyntheticBone& bone) {
  constexpr int species_count = 6;
  constexpr int one_chipped_in = 4;
  Random random(settings.seed, "synthetic anatomy", index);
  if (settings.family == "diverse") {
    bone.group = fmt::format("species_{}", 1 + index % species_count);
    Random species(settings.seed, "synthetic species", index % species_count);
    return talus_of_species(species, random);
  }
  const SyntheticGroup& group = synthetic_groups.at(index % synthetic_groups.size());
  bone.group = group.name;
  if (settings.family == "long") return limb_bone(group.traits, random);
  if (settings.family == "sheet") return blade(group.traits, random);
  if (settings.family == "round") return pebble(group.traits, random);
  Anatomy whole = talus(group.traits, random);
  if (settings.family == "talus" || (index + 1) % one_chipped_in != 0) return whole;
  bone.lost = std::round(random.uniform(5, 30)) / 100;
  return chipped(std::move(whole), bone.lost, random);
}

/// Each true place moves onto the triangles, which cut the smooth surface's corners.
LandmarkSet true_landmarks(const Anatomy& anatomy, const SyntheticBone& bone,
                           const TriangleMesh& unposed) {
  const SurfaceLocator locator(unposed);
  LandmarkSet set{bone.name, {}, Points(std::ssize(anatomy.features), 3)};
  for (const Feature& feature : anatomy.features) {
    SurfacePoint point = locator.closest(anatomy.surface(feature.place));
    if (bone.left) std::swap(point.weights[1], point.weights[2]);
    set.points.row(std::ssize(set.labels)) = position(bone.mesh, point);
    set.labels.emplace_back(feature.label);
  }
  return set;
}

/// Mirrors a left bone, turns and shifts it at random, and converts it to the file's units.
TriangleMesh as_scanned(TriangleMesh mesh, bool left, double scale, Random& random) {
  if (left) {
    mesh.vertices.col(1) *= -1;
    mesh.faces.col(1).swap(mesh.faces.col(2));
  }
  const Eigen::Quaterniond turn{random.normal(), random.normal(), random.normal(), random.normal()};
  const Eigen::Matrix3d rotation = turn.normalized().toRotationMatrix();
  const Point shift{random.uniform(-50, 50), random.uniform(-50, 50), random.uniform(-50, 50)};
  for (auto vertex : mesh.vertices.rowwise()) vertex = (vertex * rotation + shift) / scale;
  // As the PLY file will hold them, so that the landmarks lie on the file's surface too.
  const Matrix rounded = mesh.vertices.cast<float>();
  mesh.vertices = rounded.cast<double>();
  return mesh;
}

}  // namespace

void SynthSettings::check() const {
  if (std::ranges::find(synth_families, family) == synth_families.end()) {
    throw InputError(fmt::format("there is no family \"{}\". Ask for one of {}.", family,
                                 fmt::join(synth_families, ", ")));
  }
  if (count < 1 || count > max_synth_count) {
    throw InputError(fmt::format("cannot make {} bones. Ask for 1 to {}.", count, max_synth_count));
  }
  if (vertices < min_synth_vertices || vertices > max_synth_vertices) {
    throw InputError(fmt::format("cannot make bones of {} vertices. Ask for {} to {}.", vertices,
                                 min_synth_vertices, max_synth_vertices));
  }
}

std::string synthetic_name(int index) { return fmt::format("bone_{:04}", index + 1); }

SyntheticBone synthetic_bone(const SynthSettings& settings, int index) {
  settings.check();
  SyntheticBone bone;
  bone.name = synthetic_name(index);
  const Anatomy anatomy = draw_anatomy(settings, index, bone);

  Random meshing(settings.seed, "synthetic triangulation", index);
  const auto vertex_count = static_cast<int>(settings.vertices * meshing.uniform(0.85, 1.15));
  const TriangleMesh unposed = mesh_sphere_map(anatomy.surface, vertex_count, meshing);

  Random scanning(settings.seed, "synthetic scan", index);
  bone.left = scanning.below(3) == 0;
  bone.scale = std::round(1000 * std::exp2(scanning.uniform(-1, 1))) / 1000;
  bone.mesh = as_scanned(unposed, bone.left, bone.scale, scanning);
  bone.landmarks = true_landmarks(anatomy, bone, unposed);
  return bone;
}

}  // namespace morphvq
