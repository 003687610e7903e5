#include "rims.hpp"

#include "connectivity.hpp"

namespace morphvq {

std::vector<Rim> find_rims(const TriangleMesh& mesh, const Indices& twin) {
  const int* origin = mesh.faces.data();
  const auto other_side_at = [&](int h, int vertex) {
    return origin[h] == vertex ? previous_halfedge(h) : next_halfedge(h);
  };
  std::vector<Rim> rims;
  std::vector<bool> walked(twin.size());
  for (int first = 0; first < std::ssize(twin); ++first) {
    if (twin[first] != no_twin || walked[first]) continue;
    Rim& rim = rims.emplace_back();
    for (int h = first, vertex = origin[first]; !walked[h];) {
      walked[h] = true;
      rim.vertices.push_back(vertex);
      rim.faces.push_back(h / 3);
      vertex = origin[h] == vertex ? origin[next_halfedge(h)] : origin[h];
      h = other_side_at(h, vertex);
      while (twin[h] != no_twin) h = other_side_at(twin[h], vertex);
    }
  }
  return rims;
}

std::vector<Rim> find_rims(const TriangleMesh& manifold) {
  Indices twin(manifold.faces.size(), no_twin);
  for_each_edge(manifold, [&](std::span<int> edge) {
    if (edge.size() < 2) return;
    twin[edge[0]] = edge[1];
    twin[edge[1]] = edge[0];
  });
  return find_rims(manifold, twin);
}

}  // namespace morphvq
