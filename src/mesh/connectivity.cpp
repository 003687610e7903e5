#include "connectivity.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>

namespace morphvq {
namespace {

std::uint64_t hash_point(const Point& point) {
  std::uint64_t hash = 0;
  for (const double coordinate : point) {
    // Adding zero turns −0 into 0, which it equals.
    hash = (std::rotl(hash, 29) ^ std::bit_cast<std::uint64_t>(coordinate + 0.0));
    hash = (hash ^ (hash >> 32U)) * 0x9e3779b97f4a7c15ULL;
  }
  return hash >> 32U;
}

}  // namespace

Indices first_occurrences(const Points& vertices) {
  Indices table(std::bit_ceil(2 * static_cast<std::size_t>(vertices.rows())), -1);
  const std::size_t mask = table.size() - 1;
  Indices first(vertices.rows(), -1);
  for (int vertex = 0; vertex < vertices.rows(); ++vertex) {
    const Point point = vertices.row(vertex);
    if (!point.allFinite()) continue;
    std::size_t slot = hash_point(point) & mask;
    while (table[slot] >= 0 && vertices.row(table[slot]) != point) slot = (slot + 1) & mask;
    if (table[slot] < 0) table[slot] = vertex;
    first[vertex] = table[slot];
  }
  return first;
}

void for_each_edge(const TriangleMesh& mesh, const std::function<void(std::span<int>)>& visit) {
  const int* origin = mesh.faces.data();
  const auto count = static_cast<int>(mesh.faces.size());
  const auto low = [&](int h) { return std::min(origin[h], origin[next_halfedge(h)]); };
  const auto high = [&](int h) { return std::max(origin[h], origin[next_halfedge(h)]); };

  // A counting sort by the lower end leaves only a few halfedges at each vertex to compare.
  Indices start(mesh.vertices.rows() + 1);
  for (int h = 0; h < count; ++h) ++start[low(h)];
  std::partial_sum(start.begin(), start.end(), start.begin());
  std::vector<std::pair<int, int>> sorted(count);
  for (int h = count - 1; h >= 0; --h) sorted[--start[low(h)]] = {high(h), h};

  Indices halfedges;
  for (Index vertex = 0; vertex < mesh.vertices.rows(); ++vertex) {
    const int end = start[vertex + 1];
    std::sort(sorted.begin() + start[vertex], sorted.begin() + end);
    for (int slot = start[vertex]; slot < end; ++slot) {
      halfedges.push_back(sorted[slot].second);
      if (slot + 1 < end && sorted[slot + 1].first == sorted[slot].first) continue;
      visit(halfedges);
      halfedges.clear();
    }
  }
}

Indices drop_unused_vertices(TriangleMesh& mesh) {
  Indices new_number(mesh.vertices.rows(), -1);
  Indices old_number;
  for (int& vertex : std::span(mesh.faces.data(), mesh.faces.size())) {
    if (new_number[vertex] < 0) {
      new_number[vertex] = static_cast<int>(old_number.size());
      old_number.push_back(vertex);
    }
    vertex = new_number[vertex];
  }
  mesh.vertices = Points(mesh.vertices(old_number, Eigen::all));
  return old_number;
}

void append_faces(TriangleMesh& mesh, std::span<const std::array<int, 3>> faces) {
  const Index corners = mesh.faces.size();
  mesh.faces.conservativeResize(mesh.faces.rows() + std::ssize(faces), 3);
  int* next = mesh.faces.data() + corners;
  for (const std::array<int, 3>& face : faces) next = std::copy(face.begin(), face.end(), next);
}

}  // namespace morphvq
