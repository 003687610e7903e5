#pragma once
#include "morphvq/base/matrix.hpp"

namespace morphvq {

using Faces = Eigen::Matrix<int, Eigen::Dynamic, 3, Eigen::RowMajor>;

/// Indexed triangles, anticlockwise seen from outside.
struct TriangleMesh {
  Points vertices;
  Faces faces;

  static void fields(auto& self, auto&& visit) {
    visit("vertices", self.vertices);
    visit("faces", self.faces);
  }
};

/// A point on a face: the weights of its three corners are non-negative and sum to one.
struct SurfacePoint {
  int face = 0;
  Eigen::RowVector3d weights = Eigen::RowVector3d::Zero();
};

}  // namespace morphvq
