#pragma once
#include "sculpting.hpp"

// The shapes of the synthetic families. Each call draws one individual's right bone.
namespace morphvq {

/// How a group departs from the common plan.
struct GroupTraits {
  /// 0 for the common plan, and 1 for a clearly narrower bone.
  double slenderness = 0;
  /// In millimetres on a talus, around planted_landmark.
  double bump_height = 0;
};

struct Anatomy {
  /// One to one, in millimetres.
  SphereMap surface;
  /// Each is a landmark. Their places differ from bone to bone.
  Features features;
};

/// An ankle bone: a boxy body with a grooved pulley, a neck and a round head, onto which tubercles,
/// pits and facets are pressed. x points to the toes, y to the inner side and z up.
[[nodiscard]] Anatomy talus(const GroupTraits& traits, Random& random);

/// A talus of the species that `species` draws, with its own proportions, bends and relief.
[[nodiscard]] Anatomy talus_of_species(Random& species, Random& random);

/// A thigh bone. Its shaft is round and smooth, and varies in length, bow and torsion; the
/// landmarks there keep their shares of its length and its torsion.
[[nodiscard]] Anatomy limb_bone(const GroupTraits& traits, Random& random);

/// A shoulder blade: a vaulted plate, 1.2 mm thick inside its border, with a spine on one side.
[[nodiscard]] Anatomy blade(const GroupTraits& traits, Random& random);

/// A wrist bone within a few percent of a sphere. Its longest axis may point anywhere.
[[nodiscard]] Anatomy pebble(const GroupTraits& traits, Random& random);

/// Breaks off `share` of the surface, and the landmarks on it, along a plane of random direction.
/// A nearly flat face closes the break, as in a scan.
[[nodiscard]] Anatomy chipped(Anatomy whole, double share, Random& random);

}  // namespace morphvq
