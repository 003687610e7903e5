#include "morphvq/mesh/spatial_order.hpp"

#include <numeric>

namespace morphvq {
namespace {

constexpr unsigned bits_an_axis = 10;

/// Puts two zeros before each of ten bits.
unsigned spread_bits(unsigned bits) {
  bits = (bits | bits << 16U) & 0x030000FFU;
  bits = (bits | bits << 8U) & 0x0300F00FU;
  bits = (bits | bits << 4U) & 0x030C30C3U;
  return (bits | bits << 2U) & 0x09249249U;
}

}  // namespace

Indices morton_codes(const Points& points) {
  const Point corner = points.colwise().minCoeff();
  const double side = (points.colwise().maxCoeff() - corner).maxCoeff();
  Indices codes(points.rows());
  for (Index row = 0; row < points.rows(); ++row) {
    const Point cell = (points.row(row) - corner) / side * ((1U << bits_an_axis) - 1);
    unsigned code = 0;
    for (const double place : cell) code = code << 1U | spread_bits(static_cast<unsigned>(place));
    codes[row] = static_cast<int>(code);
  }
  return codes;
}

Indices faces_in_spatial_order(const TriangleMesh& mesh) {
  // A counting sort by the leading bits: cells that are a 128th of the cube a side.
  constexpr int cells = 1 << 21;
  constexpr int codes_a_cell = (1 << 3 * bits_an_axis) / cells;
  const Indices codes = morton_codes(mesh.vertices);
  const auto cell = [&](int face) { return codes[mesh.faces(face, 0)] / codes_a_cell; };
  Indices end(cells);
  for (int face = 0; face < mesh.faces.rows(); ++face) ++end[cell(face)];
  std::partial_sum(end.begin(), end.end(), end.begin());
  Indices order(mesh.faces.rows());
  for (auto face = static_cast<int>(order.size()) - 1; face >= 0; --face) {
    order[--end[cell(face)]] = face;
  }
  return order;
}

}  // namespace morphvq
