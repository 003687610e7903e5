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

/// How far along the axis before `axis` a face is from the probe, if that line meets it.
std::optional<double> height_above(const Eigen::Matrix3d& corners, const Point& probe, int axis) {
  const Eigen::Matrix3d offsets = corners.rowwise() - probe;
  const Eigen::Vector3d weights = offsets.col(axis).cross(offsets.col((axis + 1) % 3));
  if (weights.minCoeff() <= 0 && weights.maxCoeff() >= 0) return std::nullopt;
  return weights.dot(offsets.col((axis + 2) % 3)) / weights.sum();
}

/// Marks the `boxed` pieces whose probe has an odd number of the shell's faces on both sides, along
/// the axis before `axis`. One pass over the faces serves all the probes.
void mark_enclosed(const TriangleMesh& mesh, const Indices& shell_faces,
                   const std::vector<PieceExtent>& extents, Indices boxed, int axis,
                   std::vector<bool>& enclosed) {
  const auto level = [&](int piece) { return extents[piece].probe[axis]; };
  std::ranges::sort(boxed, {}, level);
  std::vector<bool> odd_above(extents.size());
  std::vector<bool> odd_below(extents.size());
  for (const int face : shell_faces) {
    const Eigen::Matrix3d corners = mesh.vertices(mesh.faces.row(face), Eigen::all);
    for (auto piece = std::ranges::lower_bound(boxed, corners.col(axis).minCoeff(), {}, level);
         piece != boxed.end() && level(*piece) <= corners.col(axis).maxCoeff(); ++piece) {
      if (const auto height = height_above(corners, extents[*piece].probe, axis)) {
        (*height > 0 ? odd_above : odd_below)[*piece].flip();
      }
    }
  }
  for (const int piece : boxed) {
    if (odd_above[piece] && odd_below[piece]) enclosed[piece] = true;
  }
}

/// Which pieces lie within the shell. Any axis may say so, as a ray can leave through a hole.
std::vector<bool> enclosed_by(const TriangleMesh& mesh, const Stitching& stitching,
                              const std::vector<PieceExtent>& extents, int shell) {
  Indices boxed;
  for (int piece = 0; piece < std::ssize(extents); ++piece) {
    if (piece != shell && extents[shell].box.contains(extents[piece].box)) boxed.push_back(piece);
  }
  Indices shell_faces;
  for (int face = 0; face < mesh.faces.rows() && !boxed.empty(); ++face) {
    if (stitching.piece[face] == shell) shell_faces.push_back(face);
  }
  std::vector<bool> enclosed(extents.size());
  for (int axis = 0; axis < 3; ++axis)
    mark_enclosed(mesh, shell_faces, extents, boxed, axis, enclosed);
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
    PieceTally& tally = enclosed[piece] ? outer.inside : outer.outside;
    ++tally.count;
    tally.area += areas[piece];
  }
  return outer;
}

}  // namespace morphvq
