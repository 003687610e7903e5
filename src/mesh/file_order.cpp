#include "morphvq/mesh/file_order.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "connectivity.hpp"

namespace morphvq {

TriangleMesh in_file_order(const TriangleMesh& repaired, const Points& file_vertices) {
  const auto in_file = static_cast<int>(file_vertices.rows());
  Points both(in_file + repaired.vertices.rows(), 3);
  both << file_vertices, repaired.vertices;
  const Indices first = first_occurrences(both);
  std::vector<std::pair<int, int>> by_row(repaired.vertices.rows());
  for (int vertex = 0; vertex < std::ssize(by_row); ++vertex) {
    by_row[vertex] = {std::min(first[in_file + vertex], in_file), vertex};
  }
  std::ranges::sort(by_row);
  Indices order(by_row.size());
  std::ranges::transform(by_row, order.begin(), &std::pair<int, int>::second);
  const auto added = std::ranges::lower_bound(by_row, std::pair(in_file, 0)) - by_row.begin();
  std::ranges::stable_sort(order.begin() + added, order.end(), {}, [&](int vertex) {
    const Point point = repaired.vertices.row(vertex);
    return std::array{point.x(), point.y(), point.z()};
  });
  Indices number(order.size());
  for (int i = 0; i < std::ssize(order); ++i) number[order[i]] = i;
  return {repaired.vertices(order, Eigen::all),
          repaired.faces.unaryExpr([&](int vertex) { return number[vertex]; })};
}

}  // namespace morphvq
