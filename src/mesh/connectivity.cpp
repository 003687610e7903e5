#include "connectivity.hpp"

#include <algorithm>
#include <numeric>

namespace morphvq {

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
