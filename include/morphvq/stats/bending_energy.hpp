#pragma once
#include <vector>

#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// A direction in which a point may move, of unit length. Those of one point are orthogonal.
struct Freedom {
  int point = 0;
  Point direction = Point::Zero();
};

/// The energy tr(Yᵀ B Y) of the thin-plate spline, with the kernel −r, that carries a reference
/// configuration to Y. B is (p, p), positive semidefinite, and zero on affine images of the
/// reference. Points that coincide in the reference are tied together stiffly.
class BendingEnergy {
 public:
  explicit BendingEnergy(const Points& reference);

  /// The displacements within the freedoms that give `points` the least energy. A point that is
  /// free in three directions goes where the spline of the other points puts it. Motions that bend
  /// nothing are not made.
  [[nodiscard]] Points relaxation(const Points& points, const std::vector<Freedom>& freedoms) const;

 private:
  MatrixD matrix_;
};

}  // namespace morphvq
