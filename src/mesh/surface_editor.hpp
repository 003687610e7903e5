#pragma once
#include "surface_walker.hpp"

namespace morphvq {

/// Local edits of a mesh that keep its vertices on the surface that it began as. Each declines, and
/// changes nothing, where it would fold the mesh, make a sliver or cut off a ridge.
class SurfaceEditor {
 public:
  /// Departures from the mesh are judged against `edge_length`.
  SurfaceEditor(const TriangleMesh& mesh, double edge_length);

  [[nodiscard]] const HalfedgeMesh& mesh() const { return mesh_; }

  /// From now on, a sliver is worth some departure from the surface.
  void begin_mending() { mending_ = true; }
  [[nodiscard]] bool is_mending() const { return mending_; }

  [[nodiscard]] Foothold foothold(int vertex) const {
    return {mesh_.point(vertex), anchors_[vertex]};
  }

  bool split(int h);
  /// Merges from(h) into to(h), unless a triangle would fall below `least_quality` (1 when
  /// equilateral, 0 when flat) and below the worst that it replaces.
  bool collapse(int h, double least_quality);
  /// Flips towards six neighbours a vertex.
  bool flip_for_valence(int h);
  /// Flips to improve the worse triangle, or to lay the edge along a ridge that it cut through.
  bool flip_for_shape(int h);
  /// Moves a vertex, on the same terms as collapse().
  bool move(int vertex, const Foothold& place, double least_quality);
  /// Slides the vertex towards the middle of its faces, against its stiffness S.
  void relax(int vertex, const Eigen::Matrix3f& S);

  /// S for each vertex slot: a step d across the creases and boundaries that meet there has a large
  /// dᵀ S d / dᵀ d, and a step along a crease or on a smooth patch has about zero.
  [[nodiscard]] std::vector<Eigen::Matrix3f> stiffness() const;

  /// Frees the dead slots, which renumbers everything.
  void compact();

 private:
  struct Flip;

  [[nodiscard]] Foothold midpoint(int a, int b, bool on_boundary);
  [[nodiscard]] double departure(int a, int b);
  [[nodiscard]] Flip assess_flip(int h) const;
  [[nodiscard]] bool flip_stays_close(int h, const Flip& flip);
  [[nodiscard]] bool flip_comes_closer(int h, const Flip& flip);
  [[nodiscard]] double worst_quality(int vertex) const;
  [[nodiscard]] bool may_move(int vertex, const Point& goal, double least_quality,
                              int merged_with = -1) const;
  [[nodiscard]] Foothold relaxed_inside(int vertex, const Eigen::Matrix3f& S);
  [[nodiscard]] Foothold relaxed_on_boundary(int vertex) const;

  SurfaceWalker walker_;
  HalfedgeMesh mesh_;
  /// For each vertex slot, the halfedge of its foothold on the original surface.
  Indices anchors_;
  double edge_length_;
  bool mending_ = false;
};

}  // namespace morphvq
