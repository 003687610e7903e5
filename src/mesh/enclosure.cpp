#include "enclosure.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <optional>

#include "morphvq/mesh/geometry.hpp"

namespace morphvq {
namespace {

struct PieceExtent {
  Eigen::AlignedBox3d box;
  /// Some point of the piece.
  Point probe = Point::Zero();
};

std::vector<PieceExtent> piece_extents(const TriangleMesh& mesh, const Stitching& stitching) {
  // Uneven weights keep the probes off the lattice that meshes made from voxels lie on.
  const Eigen::RowVector3d weights(0.2317, 0.3541, 0.4142);
  std::vector<PieceExtent> extents(stitching.piece_areas.size());
  for (int face = 0; face < mesh.faces.rows(); ++face) {
    PieceExtent& extent = extents[stitching.piece[face]];
    if (extent.box.isEmpty()) extent.probe = position(mesh, {face, weights});
    for (const int vertex : mesh.faces.row(face)) {
      extent.box.extend(mesh.vertices.row(vertex).transpose());
    }
  }
  return extents;
}

/// How far along the z axis a face is from the probe, if that line meets it.
std::optional<double> height_above(const Eigen::Matrix3d& corners, const Point& probe) {
  const Eigen::Matrix3d offsets = corners.rowwise() - probe;
  const Eigen::Vector3d weights = offsets.col(0).cross(offsets.col(1));
  if (weights.minCoeff() <= 0 && weights.maxCoeff() >= 0) return std::nullopt;
  return weights.dot(offsets.col(2)) / weights.sum();
}

/// Which pieces lie within the shell's box, with a probe that has an odd number of the shell's
/// faces both above and below it. One pass over the faces serves all the probes.
std::vector<bool> enclosed_by(const TriangleMesh& mesh, const Stitching& stitching,
                              const std::vector<PieceExtent>& extents, int shell) {
  Indices boxed;
  for (int piece = 0; piece < std::ssize(extents); ++piece) {
    if (piece != shell && extents[shell].box.contains(extents[piece].box)) boxed.push_back(piece);
  }
  const auto probe_x = [&](int piece) { return extents[piece].probe.x(); };
  std::ranges::sort(boxed, {}, probe_x);
  std::vector<bool> odd_above(extents.size());
  std::vector<bool> odd_below(extents.size());
  for (int face = 0; face < mesh.faces.rows() && !boxed.empty(); ++face) {
    if (stitching.piece[face] != shell) continue;
    const Eigen::Matrix3d corners = mesh.vertices(mesh.faces.row(face), Eigen::all);
    for (auto piece = std::ranges::lower_bound(boxed, corners.col(0).minCoeff(), {}, probe_x);
         piece != boxed.end() && probe_x(*piece) <= corners.col(0).maxCoeff(); ++piece) {
      if (const auto height = height_above(corners, extents[*piece].probe)) {
        (*height > 0 ? odd_above : odd_below)[*piece].flip();
      }
    }
  }
  std::vector<bool> enclosed(extents.size());
  for (const int piece : boxed) enclosed[piece] = odd_above[piece] && odd_below[piece];
  return enclosed;
}

}  // namespace

OuterPiece outer_piece(const TriangleMesh& mesh, const Stitching& stitching) {
  const std::vector<double>& areas = stitching.piece_areas;
  if (areas.size() == 1) return {};
  const std::vector<PieceExtent> extents = piece_extents(mesh, stitching);
  OuterPiece outer{static_cast<int>(std::ranges::max_element(areas) - areas.begin())};
  for (int piece = 0; piece < std::ssize(areas); ++piece) {
    if (piece != outer.piece && extents[piece].box.contains(extents[outer.piece].box) &&
        enclosed_by(mesh, stitching, extents, piece)[outer.piece]) {
      outer.piece = piece;
    }
  }
  const std::vector<bool> enclosed = enclosed_by(mesh, stitching, extents, outer.piece);
  for (int piece = 0; piece < std::ssize(areas); ++piece) {
    if (piece == outer.piece) continue;
    (enclosed[piece] ? outer.area_inside : outer.area_outside) += areas[piece];
  }
  return outer;
}

}  // namespace morphvq
