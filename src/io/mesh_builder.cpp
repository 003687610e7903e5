#include "mesh_builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mesh_formats.hpp"
#include "morphvq/io/mesh_reader.hpp"

namespace morphvq {
namespace {

void check_limit(std::size_t count, std::size_t limit, std::string_view things) {
  if (count <= limit) return;
  throw MeshTooLarge(fmt::format("{} {} are over the limit of {}", count, things, limit),
                     "If the mesh really is so large, decimate it, in MeshLab for example.");
}

}  // namespace

void check_declared(std::int64_t vertices, std::int64_t faces) {
  if (vertices < 0 || faces < 0) throw MeshFault("the header has a negative count");
  check_limit(vertices, max_mesh_vertices, "vertices");
  check_limit(faces, max_mesh_faces, "faces");
}

void check_corner(std::int64_t corner, std::int64_t vertices) {
  if (corner >= 0 && corner < vertices) return;
  throw MeshFault(fmt::format("a face refers to vertex {} (from 0), but there are {} vertices",
                              corner, vertices));
}

void MeshBuilder::add_vertex(const Position& position) {
  check_limit(vertices_.size() + 1, max_mesh_vertices, "vertices");
  vertices_.push_back(position);
}

void MeshBuilder::add_triangle(std::int64_t a, std::int64_t b, std::int64_t c) {
  check_limit(faces_.size() + 1, max_mesh_faces, "faces");
  lowest_index_ = std::min({lowest_index_, a, b, c});
  highest_index_ = std::max({highest_index_, a, b, c});
  faces_.push_back({static_cast<int>(a), static_cast<int>(b), static_cast<int>(c)});
}

void MeshBuilder::add_polygon(std::span<const std::int64_t> corners) {
  if (corners.empty()) throw MeshFault("a face has no corners");
  for (std::size_t i = 2; i < corners.size(); ++i) {
    add_triangle(corners[0], corners[i - 1], corners[i]);
  }
}

void MeshBuilder::add_strips(std::span<const std::int64_t> corners) {
  std::size_t length = 0;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    length = corners[i] == -1 ? 0 : length + 1;
    if (length < 3) continue;
    const std::int64_t a = corners[i - 2];
    const std::int64_t b = corners[i - 1];
    const std::int64_t c = corners[i];
    if (a == b || b == c || a == c) continue;  // A repeated corner only turns the strip.
    if (length % 2 == 1) {
      add_triangle(a, b, c);
    } else {
      add_triangle(b, a, c);
    }
  }
}

TriangleMesh MeshBuilder::finish() const {
  const Index vertex_count = std::ssize(vertices_);
  if (vertex_count == 0) throw MeshFault("the file holds no vertices");
  if (faces_.empty()) {
    throw MeshFault(fmt::format("the file holds {} points and no faces", vertex_count),
                    "If it is a point cloud, reconstruct a surface from it (MeshLab: Screened "
                    "Poisson); otherwise copy or export it again.");
  }
  check_corner(lowest_index_, vertex_count);
  check_corner(highest_index_, vertex_count);
  return {Points::Map(vertices_.front().data(), vertex_count, 3),
          Faces::Map(faces_.front().data(), std::ssize(faces_), 3)};
}

}  // namespace morphvq
