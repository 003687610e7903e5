#include "morphvq/mesh/file_order.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace morphvq {

TriangleMesh in_file_order(const TriangleMesh& repaired, const Points& file_vertices) {
  const auto key = [](const Points& points, Index row) {
    return std::array{points(row, 0), points(row, 1), points(row, 2)};
  };
  const auto place = [&](int vertex) { return key(repaired.vertices, vertex); };
  Indices order(repaired.vertices.rows());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, place);

  std::vector<Index> file_row(order.size(), file_vertices.rows());
  for (Index row = file_vertices.rows() - 1; row >= 0; --row) {
    if (!file_vertices.row(row).allFinite()) continue;
    const auto wanted = key(file_vertices, row);
    auto vertex = std::ranges::lower_bound(order, wanted, {}, place);
    for (; vertex != order.end() && place(*vertex) == wanted; ++vertex) file_row[*vertex] = row;
  }
  std::ranges::stable_sort(order, {}, [&](int vertex) { return file_row[vertex]; });
  Indices number(order.size());
  for (int i = 0; i < std::ssize(order); ++i) number[order[i]] = i;
  return {repaired.vertices(order, Eigen::all),
          repaired.faces.unaryExpr([&](int vertex) { return number[vertex]; })};
}

}  // namespace morphvq
