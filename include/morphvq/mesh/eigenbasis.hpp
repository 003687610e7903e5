#pragma once
#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

/// Solutions of L φ = λ M φ, with L and M as in laplacian.hpp.
struct Eigenbasis {
  /// (count), rising from zero, in 1 / length².
  Vector values;
  /// Φ: (vertices, count), with Φᵀ M Φ = I.
  Matrix vectors;

  static void fields(auto& self, auto&& visit) {
    visit("values", self.values);
    visit("vectors", self.vectors);
  }
};

/// The `count` lowest eigenpairs, by SLEPc on this rank alone. The mesh may be open or in several
/// pieces, but every vertex needs a face with some area. The same mesh gives the same bits whatever
/// was solved before. Call it from the main thread, while an MpiSession lives.
/// Throws std::runtime_error if the iteration does not converge, or rounding would spoil its
/// answer.
[[nodiscard]] Eigenbasis eigenbasis(const TriangleMesh& mesh, int count);

}  // namespace morphvq
