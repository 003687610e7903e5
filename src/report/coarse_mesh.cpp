#include "coarse_mesh.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <utility>

namespace morphvq {
namespace {

/// Interleaves the bits of coordinates in [0, 1].
std::uint32_t morton_code(const Point& point) {
  constexpr unsigned bits = 10;
  const Eigen::Array<unsigned, 1, 3> cell = (point * ((1U << bits) - 1)).cast<unsigned>();
  std::uint32_t code = 0;
  for (unsigned bit = bits; bit-- > 0;) {
    for (const unsigned coordinate : cell) code = code << 1U | (coordinate >> bit & 1U);
  }
  return code;
}

Indices in_morton_order(const Points& points, const Indices& rows) {
  const Point corner = points.colwise().minCoeff();
  const double side = (points.colwise().maxCoeff() - corner).maxCoeff();
  std::vector<std::pair<std::uint32_t, int>> keyed;
  keyed.reserve(rows.size());
  for (const int row : rows)
    keyed.emplace_back(morton_code((points.row(row) - corner) / side), row);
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
