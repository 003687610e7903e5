#include "coarse_mesh.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "morphvq/mesh/spatial_order.hpp"

namespace morphvq {
namespace {

Indices in_morton_order(const Points& points, const Indices& rows) {
  const Indices codes = morton_codes(points);
  std::vector<std::pair<int, int>> keyed;
  keyed.reserve(rows.size());
  for (const int row : rows) keyed.emplace_back(codes[row], row);
  std::sort(keyed.begin(), keyed.end());
  Indices ordered(rows.size());
  std::transform(keyed.begin(), keyed.end(), ordered.begin(), [](auto key) { return key.second; });
  return ordered;
}

/// For each vertex a position in `centres`, or −1 on a piece that has none. Clusters are a few
/// edges wide, so sweeping the faces until nothing changes is cheaper than a priority queue.
Indices grow_clusters(const TriangleMesh& mesh, const Indices& centres) {
  Indices cluster(mesh.vertices.rows(), -1);
  std::vector<double> gap(cluster.size(), std::numeric_limits<double>::infinity());
  for (int c = 0; c < std::ssize(centres); ++c) {
    cluster[centres[c]] = c;
    gap[centres[c]] = 0;
  }
  bool changed = true;
  const auto offer = [&](int from, int to) {
    if (cluster[from] < 0 || cluster[from] == cluster[to]) return;
    const double squared =
        (mesh.vertices.row(to) - mesh.vertices.row(centres[cluster[from]])).squaredNorm();
    if (squared >= gap[to]) return;
    gap[to] = squared;
    cluster[to] = cluster[from];
    changed = true;
  };
  while (std::exchange(changed, false)) {
    // The neighbouring face offers each edge the other way.
    for (const auto face : mesh.faces.rowwise()) {
      offer(face[0], face[1]);
      offer(face[1], face[2]);
      offer(face[2], face[0]);
    }
  }
  return cluster;
}

Faces faces_between(const Faces& faces, const Indices& cluster) {
  std::vector<std::array<int, 3>> kept;
  for (const auto face : faces.rowwise()) {
    std::array corners{cluster[face[0]], cluster[face[1]], cluster[face[2]]};
    std::rotate(corners.begin(), std::min_element(corners.begin(), corners.end()), corners.end());
    const auto [a, b, c] = corners;
    if (a >= 0 && a != b && a != c && b != c) kept.push_back(corners);
  }
  std::sort(kept.begin(), kept.end());
  Faces result(kept.size(), 3);
  for (Index f = 0; f < result.rows(); ++f) result.row(f) << kept[f][0], kept[f][1], kept[f][2];
  return result;
}

}  // namespace

CoarseMesh coarsen(const TriangleMesh& mesh, const Indices& kept) {
  const Indices centres = in_morton_order(mesh.vertices, kept);
  return {centres, faces_between(mesh.faces, grow_clusters(mesh, centres))};
}

}  // namespace morphvq
