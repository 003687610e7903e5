#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "morphvq/mesh/triangle_mesh.hpp"

namespace morphvq {

using Position = std::array<double, 3>;

/// Refuses a header's counts if they are negative or over the limits. Throws MeshFault.
void check_declared(std::int64_t vertices, std::int64_t faces);
/// Refuses a face's corner, counted from 0, that is not among the vertices. Throws MeshFault.
void check_corner(std::int64_t corner, std::int64_t vertices);

/// Collects what a parser finds, and makes the checks that all formats share. Throws MeshFault.
/// Memory grows with what has been read, never with what a header claims.
class MeshBuilder {
 public:
  void add_vertex(const Position& position);
  /// As a fan. Points and edges, which some programs list among the faces, are passed over.
  void add_polygon(std::span<const std::int64_t> corners);
  /// Triangle strips, with -1 between one and the next.
  void add_strips(std::span<const std::int64_t> corners);

  [[nodiscard]] const std::vector<Position>& vertices() const { return vertices_; }
  [[nodiscard]] TriangleMesh finish() const;

 private:
  void add_triangle(std::int64_t a, std::int64_t b, std::int64_t c);

  std::vector<Position> vertices_;
  std::vector<std::array<int, 3>> faces_;
  std::int64_t lowest_index_ = 0;
  std::int64_t highest_index_ = 0;
};

}  // namespace morphvq
